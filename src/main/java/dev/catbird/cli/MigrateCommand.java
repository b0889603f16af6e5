package dev.catbird.cli;

import dev.catbird.Catbird;
import dev.catbird.Migration;
import dev.catbird.job.Storage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

@Command(description = "Create Catbird's tables, or bring them to this version.")
final class MigrateCommand extends OperatorCommand implements Runnable {
  @Option(
      names = "--storage",
      paramLabel = "MODE",
      scope = ScopeType.INHERIT,
      description =
          "logged, unlogged or partitioned. Default: the schema's own, or logged for a new one.")
  private @Nullable Storage storage;

  MigrateCommand(Host host) {
    super(host);
  }

  @Override
  Catbird.Builder configure(Catbird.Builder builder) {
    return super.configure(storage == null ? builder : builder.withStorage(storage));
  }

  @Override
  public void run() {
    connect(
        catbird -> {
          Ticker.during(host, "Migrating", catbird::migrate);
          report("Schema \"%s\" is at version %d.", catbird.migrations().size());
        });
  }

  @Command(description = "Take the schema back to an earlier version. Stop all runtimes first.")
  void down(
      @Option(
              names = "--to",
              required = true,
              paramLabel = "VERSION",
              description = "The version to go back to; 0 is no tables.")
          int version,
      @Option(names = "--force", description = "Also if that drops stored jobs or messages.")
          boolean force,
      @Mixin Confirmation confirmation) {
    connect(
        catbird -> {
          requireVersion(catbird, version);
          confirmation.require(
              host,
              "take %s back to version %d%s"
                  .formatted(place(), version, force ? ", dropping what that cannot hold" : ""));
          Runnable move =
              force
                  ? () -> catbird.forceMigrateDownTo(version)
                  : () -> catbird.migrateDownTo(version);
          Ticker.during(host, "Migrating", move);
          report("Schema \"%s\" has nothing later than version %d.", version);
        });
  }

  @Command(description = "Print the migrations as SQL, and connect to nothing.")
  void sql(
      @Option(
              names = "--after",
              paramLabel = "VERSION",
              defaultValue = "0",
              description = "Only the versions after this one.")
          int after,
      @Option(names = "--down", description = "The SQL that undoes them, newest first.")
          boolean down) {
    try (Catbird catbird = offline()) {
      requireVersion(catbird, after);
      List<Migration> chosen = new ArrayList<>(catbird.migrations());
      chosen.removeIf(migration -> migration.version() <= after);
      if (down) {
        Collections.reverse(chosen);
      }
      List<String> scripts = new ArrayList<>();
      List<Fields> fields = new ArrayList<>();
      for (Migration migration : chosen) {
        String script = down ? migration.down() : migration.up();
        scripts.add("-- Version " + migration.version() + ": " + migration.description());
        scripts.add(script);
        fields.add(
            new Fields()
                .with("version", migration.version())
                .with("description", migration.description())
                .with("sql", script));
      }
      results.print(scripts, fields);
    }
  }

  private static void requireVersion(Catbird catbird, int version) {
    int latest = catbird.migrations().size();
    if (version < 0 || version > latest) {
      throw new Failure(
          Exit.USAGE, "There is no version %d: name one from 0 to %d.".formatted(version, latest));
    }
  }

  private void report(String sentence, int version) {
    results.print(
        sentence.formatted(schema(), version),
        new Fields().with("schema", schema()).with("version", version));
  }
}
