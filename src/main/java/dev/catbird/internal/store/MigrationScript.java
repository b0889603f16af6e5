package dev.catbird.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.job.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** One version of the schema: the scripts that lead to it and back. */
public final class MigrationScript {
  // The lock keeps a job from being committed between this check and the drop.
  private static final String LOCK_V1 = "LOCK TABLE cb_messages, cb_cursors, cb_schedules";
  private static final String HOLDS_DATA_V1 =
      "SELECT EXISTS (SELECT FROM cb_messages) OR EXISTS (SELECT FROM cb_cursors)"
          + " OR EXISTS (SELECT FROM cb_schedules)";

  // A function, so that the planner folds away whatever is for another mode.
  private static final String RECORD_STORAGE =
      """
      CREATE FUNCTION cb_storage() RETURNS text LANGUAGE sql IMMUTABLE AS $fn$ SELECT '%s' $fn$;

      """;

  /** The parts that only one storage mode has. */
  private static final Map<String, Storage> ONLY_FOR =
      Map.of("unlogged", Storage.UNLOGGED, "partitioned", Storage.PARTITIONED);

  /** Every version, oldest first. */
  public static final List<MigrationScript> ALL =
      List.of(
          new MigrationScript(
              1,
              "create",
              List.of(
                  "base",
                  "jobs",
                  "partitioned",
                  "packs",
                  "ordering",
                  "stream",
                  "workflows",
                  "schedules",
                  "operations",
                  "api",
                  "unlogged"),
              LOCK_V1,
              HOLDS_DATA_V1));

  private final int version;
  private final String description;
  private final List<String> parts;
  private final String lock;
  private final String holdsData;

  private MigrationScript(
      int version, String description, List<String> parts, String lock, String holdsData) {
    this.version = version;
    this.description = description;
    this.parts = parts;
    this.lock = lock;
    this.holdsData = holdsData;
  }

  static int latest() {
    return ALL.size();
  }

  public int version() {
    return version;
  }

  public String description() {
    return description;
  }

  public String up(Schema schema, Storage storage) {
    String script =
        parts.stream()
            .filter(part -> ONLY_FOR.getOrDefault(part, storage) == storage)
            .map(this::read)
            .collect(Collectors.joining("\n"));
    return version == 1
        ? createSchema(schema) + schema.qualify(RECORD_STORAGE.formatted(storage) + script)
        : schema.qualify(script);
  }

  public String down(Schema schema) {
    return schema.qualify(read("down"));
  }

  /** Whether {@link #down} would drop something that users stored. */
  boolean downLosesData(Session session) {
    session.execute(lock);
    return session.test(holdsData);
  }

  /** Not IF NOT EXISTS, which needs the right to create schemas even when it creates none. */
  static String createSchema(Schema schema) {
    return """
        DO $fn$ BEGIN
          IF to_regnamespace($$%1$s$$) IS NULL THEN CREATE SCHEMA %1$s; END IF;
        END $fn$;

        """
        .formatted(schema.quoted());
  }

  private String read(String part) {
    String path = "/dev/catbird/migrations/v" + version + "/" + part + ".sql";
    try (InputStream in = MigrationScript.class.getResourceAsStream(path)) {
      return new String(Objects.requireNonNull(in, path).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
