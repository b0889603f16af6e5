package dev.catbird.cli;

import dev.catbird.relay.DeadLetter;
import dev.catbird.relay.DeadLetters;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "List, resend or discard the events that publishers have given up on.")
final class DeadLettersCommand extends RelayCommand {
  private static final int PAGE = 1000;

  @Mixin private final Results results;

  DeadLettersCommand(Host host) {
    super(host);
    this.results = new Results(host);
  }

  @Command(description = "List dead letters in order of id.")
  void list(
      @Option(names = "--publisher", paramLabel = "NAME", description = "Only this publisher's.")
          @Nullable String publisher,
      @Option(
              names = "--after",
              paramLabel = "ID",
              defaultValue = "0",
              description = "Start after this id.")
          long after,
      @Mixin LimitOption limit) {
    int most = limit.value();
    Table<DeadLetter> table =
        new Table<DeadLetter>()
            .column("ID", DeadLetter::id)
            .column("PUBLISHER", DeadLetter::publisher)
            .column("AGGREGATE", letter -> letter.aggregateType() + " " + letter.aggregateId())
            .column("EVENT TYPE", DeadLetter::eventType)
            .column("ATTEMPTS", DeadLetter::attempts)
            .column("FAILED", DeadLetter::failedAt)
            .column("ERROR", letter -> JobViews.gist(letter.error()));
    connect(
        relay -> {
          DeadLetters letters = relay.deadLetters();
          List<DeadLetter> found = new ArrayList<>();
          List<DeadLetter> page = letters.list(after, PAGE);
          while (!page.isEmpty() && found.size() <= most) {
            page.stream()
                .filter(letter -> publisher == null || publisher.equals(letter.publisher()))
                .forEach(found::add);
            page = letters.list(page.get(page.size() - 1).id(), PAGE);
          }
          List<DeadLetter> shown = found.subList(0, Math.min(most, found.size()));
          results.list("dead letters", shown, table, DeadLettersCommand::fields);
          if (found.size() > most && results.isRead()) {
            host.note("There are more. Raise --limit, or go on with --after.");
          }
        });
  }

  @Command(description = "Send dead letters again, with a full set of attempts.")
  void resend(
      @Parameters(paramLabel = "ID", arity = "0..*", description = "Their ids.")
          @Nullable List<Long> ids,
      @Option(names = "--publisher", paramLabel = "NAME", description = "All of this publisher's.")
          @Nullable String publisher,
      @Option(names = "--all", description = "All of them.") boolean all,
      @Mixin Confirmation confirmation) {
    if (Stream.of(ids != null, publisher != null, all).filter(given -> given).count() != 1) {
      throw new Failure(
          Exit.USAGE, "Name the dead letters in one way: by id, --publisher or --all.");
    }
    connect(
        relay -> {
          DeadLetters letters = relay.deadLetters();
          if (ids != null) {
            each("Resent", letters, ids, letters::resend);
            return;
          }
          String whose = publisher == null ? "every publisher" : "publisher \"" + publisher + "\"";
          confirmation.require(host, "send all dead letters of " + whose + " again");
          Supplier<Long> resend =
              () -> publisher == null ? letters.resendAll() : letters.resendAll(publisher);
          results.counted("Resent", Ticker.during(host, () -> "Resending", resend), "dead letter");
        });
  }

  @Command(
      description = "Give dead letters up for good, which frees the aggregates that they hold.")
  void discard(
      @Parameters(paramLabel = "ID", arity = "1..*", description = "Their ids.") List<Long> ids,
      @Mixin Confirmation confirmation) {
    connect(
        relay -> {
          confirmation.require(
              host, "give up " + Results.count(Set.copyOf(ids).size(), "dead letter"));
          DeadLetters letters = relay.deadLetters();
          each("Discarded", letters, ids, letters::discard);
        });
  }

  // All are looked up first, so that one wrong id changes nothing.
  private void each(String done, DeadLetters letters, List<Long> ids, Consumer<Long> change) {
    Set<Long> distinct = new LinkedHashSet<>(ids);
    for (long id : distinct) {
      if (letters.list(id - 1, 1).stream().noneMatch(letter -> letter.id() == id)) {
        throw new Failure(
            Exit.NOT_FOUND, "There is no dead letter " + id + ". Nothing was changed.");
      }
    }
    distinct.forEach(change);
    results.counted(done, distinct.size(), "dead letter");
  }

  private static Fields fields(DeadLetter letter) {
    return new Fields()
        .with("id", letter.id())
        .with("publisher", letter.publisher())
        .with("event_id", letter.eventId())
        .with("aggregate_type", letter.aggregateType())
        .with("aggregate_id", letter.aggregateId())
        .with("event_type", letter.eventType())
        .with("attempts", letter.attempts())
        .with("failed_at", letter.failedAt())
        .with("error", letter.error());
  }
}
