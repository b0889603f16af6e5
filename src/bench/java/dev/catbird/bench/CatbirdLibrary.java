package dev.catbird.bench;

import dev.catbird.Catbird;
import java.util.Map;
import javax.sql.DataSource;

/** What Catbird's contenders share: opening it and closing it. */
abstract class CatbirdLibrary implements JavaLibrary {
  private Catbird catbird;
  private Map<String, Integer> settings;

  static Catbird migrated(DataSource pool, String schema) {
    Catbird catbird = Catbird.builder(pool).withSchema(schema).build();
    catbird.migrate();
    return catbird;
  }

  @Override
  public int poolSize() {
    return 16;
  }

  @Override
  public void open(DataSource pool, String schema, Map<String, Integer> settings) {
    this.catbird = migrated(pool, schema);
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
