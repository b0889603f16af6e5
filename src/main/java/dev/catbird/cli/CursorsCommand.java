package dev.catbird.cli;

import dev.catbird.Catbird;
import dev.catbird.stream.CursorStatus;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "List the stream's cursors and subscriptions, or move or delete one.")
final class CursorsCommand extends OperatorCommand implements Runnable {
  CursorsCommand(Host host) {
    super(host);
  }

  @Override
  public void run() {
    Table<CursorStatus> table =
        new Table<CursorStatus>()
            .column("CURSOR", CursorStatus::name)
            .column("KIND", cursor -> cursor.isSubscription() ? "subscription" : "cursor")
            .column("POSITION", CursorStatus::position)
            .column("LAG", CursorStatus::lag)
            .column("PATTERNS", CursorStatus::patterns)
            .column("HOLDER", CursorStatus::holder)
            .column("FAILURES", CursorStatus::failures)
            .column("ERROR", cursor -> cursor.error().map(JobViews::gist));
    connect(catbird -> results.list("cursors", catbird.cursors(), table, CursorsCommand::fields));
  }

  @Command(description = "Move a cursor, back to replay or forward to skip.")
  void move(
      @Parameters(paramLabel = "CURSOR", description = "Its name.") String name,
      @Option(names = "--to", paramLabel = "POSITION", description = "Go on after this position.")
          @Nullable Long position,
      @Option(
              names = "--to-time",
              paramLabel = "TIME",
              description = "Go on with the first message published at or after this time.")
          @Nullable Instant time,
      @Mixin Confirmation confirmation) {
    if ((position == null) == (time == null)) {
      throw new Failure(Exit.USAGE, "Say where to, with either --to or --to-time.");
    }
    connect(
        catbird -> {
          long from = find(catbird, name).position();
          String target = time == null ? "position " + position : Table.cell(time);
          confirmation.require(
              host,
              "move cursor \"%s\" from position %d to %s, in %s"
                  .formatted(name, from, target, place()));
          if (position != null) {
            catbird.moveCursor(name, position);
          } else {
            catbird.moveCursor(name, Objects.requireNonNull(time));
          }
          CursorStatus moved = find(catbird, name);
          results.print(
              "Cursor \"%s\" is at position %d.".formatted(name, moved.position()), fields(moved));
        });
  }

  @Command(description = "Delete a cursor, which then no longer holds retention back.")
  void delete(
      @Parameters(paramLabel = "CURSOR", description = "Its name.") String name,
      @Mixin Confirmation confirmation) {
    connect(
        catbird -> {
          confirmation.require(
              host,
              "delete cursor \"%s\", now at position %d, from %s"
                  .formatted(name, find(catbird, name).position(), place()));
          try {
            results.changed("Cursor", name, "deleted", catbird.deleteCursor(name));
          } catch (IllegalStateException held) {
            throw new Failure(Exit.REFUSED, String.valueOf(held.getMessage()));
          }
        });
  }

  private static CursorStatus find(Catbird catbird, String name) {
    return catbird.cursors().stream()
        .filter(cursor -> cursor.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new Failure(
                    Exit.NOT_FOUND,
                    "There is no cursor \"" + name + "\". \"catbird cursors\" lists them."));
  }

  private static Fields fields(CursorStatus cursor) {
    return new Fields()
        .with("name", cursor.name())
        .with("subscription", cursor.isSubscription())
        .with("position", cursor.position())
        .with("lag", cursor.lag())
        .with("patterns", cursor.patterns())
        .with("holder", cursor.holder())
        .with("failures", cursor.failures())
        .with("error", cursor.error())
        .with("failed_jobs", cursor.failedJobs());
  }
}
