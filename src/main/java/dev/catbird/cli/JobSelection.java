package dev.catbird.cli;

import dev.catbird.job.JobFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The jobs that a change is for: some by id, or those that a filter matches. */
final class JobSelection {
  @Parameters(paramLabel = "ID", arity = "0..*", description = "The jobs' ids.")
  private List<Long> ids = new ArrayList<>();

  @Mixin private JobFilterOptions options = new JobFilterOptions();

  @Option(names = "--all", description = "Every job, instead of ids or a filter.")
  private boolean all;

  /** Refuses a selection that is missing or ambiguous, so that a slip never means "all". */
  void check() {
    if (Stream.of(!ids.isEmpty(), options.isGiven(), all).filter(given -> given).count() != 1) {
      throw new Failure(
          Exit.USAGE, "Name the jobs in one way: by id, by a filter such as --queue, or --all.");
    }
  }

  List<Long> ids() {
    return ids.stream().distinct().toList();
  }

  JobFilter filter() {
    return options.filter();
  }
}
