package dev.catbird.bench;

import dev.catbird.Catbird;
import dev.catbird.job.Storage;
import java.util.Map;
import javax.sql.DataSource;

/** What Catbird's contenders share: opening it and closing it. */
abstract class CatbirdLibrary implements JavaLibrary {
  /** The setting for the ordinal of the storage mode. */
  static final String STORAGE = "storage";

  private Catbird catbird;
  private Map<String, Integer> settings;

  static Catbird migrated(DataSource pool, String schema) {
    return migrated(pool, schema, Storage.LOGGED);
  }

  private static Catbird migrated(DataSource pool, String schema, Storage storage) {
    Catbird catbird = Catbird.builder(pool).withSchema(schema).withStorage(storage).build();
    catbird.migrate();
    return catbird;
  }

  @Override
  public int poolSize() {
    return 16;
  }

  @Override
  public void open(DataSource pool, String schema, Map<String, Integer> settings) {
    this.catbird =
        migrated(
            pool,
            schema,
            Storage.values()[settings.getOrDefault(STORAGE, Storage.LOGGED.ordinal())]);
    this.settings = settings;
  }

  Catbird catbird() {
    return catbird;
  }

  /** The setting's value, or 0 if it is not given. */
  int setting(String name) {
    return settings.getOrDefault(name, 0);
  }

  @Override
  public void stop() {
    catbird.close();
  }
}
