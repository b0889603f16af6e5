package dev.catbird.job;

import java.util.List;
import java.util.Optional;

/**
 * One page of a list of jobs.
 *
 * @param next the key to ask for the next page with; empty on the last page
 */
public record JobPage(List<JobStatus> jobs, Optional<String> next) {
  public JobPage {
    jobs = List.copyOf(jobs);
  }
}
