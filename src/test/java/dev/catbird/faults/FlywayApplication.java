package dev.catbird.faults;

import dev.catbird.Catbird;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;

/** An application that migrates its own schema with whichever Flyway is on its class path. */
public final class FlywayApplication {
  private FlywayApplication() {}

  /** Takes its own schema, its directory of scripts, and Catbird's schema. */
  public static void main(String[] arguments) {
    DataSource dataSource = DataSources.unpooled(System.getenv("DATABASE_URL"));
    migrate(dataSource, arguments[0], arguments[1]);
    Catbird.builder(dataSource).withSchema(arguments[2]).build().migrate();
  }

  /** The default location is scanned too: that is where a library's scripts would intrude. */
  static void migrate(DataSource dataSource, String schema, String scripts) {
    Flyway.configure()
        .dataSource(dataSource)
        .schemas(schema)
        .locations("filesystem:" + scripts, "classpath:db/migration")
        .load()
        .migrate();
  }
}
