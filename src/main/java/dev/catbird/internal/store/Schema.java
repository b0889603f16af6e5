package dev.catbird.internal.store;

import dev.catbird.error.internal.Require;
import dev.catbird.job.Storage;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Utils;

/**
 * One installation's schema. SQL is written with bare {@code cb_} names, which this qualifies, so
 * that nothing depends on a connection's {@code search_path}.
 */
public final class Schema {
  private static final Pattern OUR_NAME = Pattern.compile("\\bcb_\\w+");

  private final String name;
  private final String quoted;
  private final @Nullable Storage storage;
  private final Map<String, String> qualified = new ConcurrentHashMap<>();

  private volatile boolean partitioned;

  public Schema(String name) {
    this(name, null);
  }

  /** Without a storage mode, whichever the schema has will do. */
  public Schema(String name, @Nullable Storage storage) {
    this.storage = storage;
    this.name = Require.name("The schema's name", name, 63);
    // The name is written into dollar-quoted function bodies, which a "$" could end.
    if (name.contains("$") || name.startsWith("pg_")) {
      throw new IllegalArgumentException(
          "The schema's name \"" + name + "\" must not hold a \"$\" or start with \"pg_\".");
    }
    try {
      this.quoted = Utils.escapeIdentifier(null, name).toString();
    } catch (SQLException e) {
      throw new IllegalArgumentException("The schema's name cannot be quoted.", e);
    }
  }

  public String name() {
    return name;
  }

  public Storage storageToCreate() {
    return storage == null ? Storage.LOGGED : storage;
  }

  /** As the last check of the schema found it. One precedes every session. */
  public boolean isPartitioned() {
    return partitioned;
  }

  void found(Storage installed) {
    partitioned = installed == Storage.PARTITIONED;
  }

  boolean accepts(Storage found) {
    return storage == null || storage == found;
  }

  String quoted() {
    return quoted;
  }

  String qualify(String sql) {
    return qualified.computeIfAbsent(
        sql, text -> OUR_NAME.matcher(text).replaceAll(quoted.replace("\\", "\\\\") + ".$0"));
  }
}
