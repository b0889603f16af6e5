package dev.catbird.internal.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.MigrationVersion;
import org.flywaydb.core.api.ResourceProvider;
import org.flywaydb.core.api.migration.Context;
import org.flywaydb.core.api.migration.JavaMigration;
import org.flywaydb.core.api.resource.LoadableResource;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Has Flyway apply our scripts. It is handed them and scans nothing, so it never meets the
 * application's own migrations or callbacks. {@link PrivateFlyway} loads this class beside Flyway,
 * so it can use no other class of ours.
 */
final class FlywayRun {
  private FlywayRun() {}

  /** Takes each version's description and SQL, from version 1 on. */
  static void migrate(
      Connection connection,
      String schema,
      String history,
      int installedVersion,
      List<Map.Entry<String, String>> scripts) {
    Flyway.configure(FlywayRun.class.getClassLoader())
        .dataSource(new OneConnection(connection))
        .schemas(schema)
        .createSchemas(false)
        .table(history)
        .baselineOnMigrate(true)
        .baselineVersion(Integer.toString(installedVersion))
        .resourceProvider(new NoResources())
        .javaMigrationClassProvider(List::of)
        .skipDefaultCallbacks(true)
        // Its failures are thrown, and its reports read as if ours had found nothing to do.
        .loggers()
        .javaMigrations(
            IntStream.range(0, scripts.size())
                .mapToObj(i -> new Step(i + 1, scripts.get(i).getKey(), scripts.get(i).getValue()))
                .toArray(JavaMigration[]::new))
        .load()
        .migrate();
  }

  private record Step(int version, String description, String sql) implements JavaMigration {
    @Override
    public MigrationVersion getVersion() {
      return MigrationVersion.fromVersion(Integer.toString(version));
    }

    @Override
    public String getDescription() {
      return description;
    }

    @Override
    public @Nullable Integer getChecksum() {
      return null;
    }

    @Override
    public boolean canExecuteInTransaction() {
      return true;
    }

    @Override
    public void migrate(Context context) throws SQLException {
      try (Statement statement = context.getConnection().createStatement()) {
        statement.setEscapeProcessing(false);
        statement.execute(sql);
      }
    }
  }

  private static final class OneConnection extends PGSimpleDataSource {
    private final transient Connection connection;

    OneConnection(Connection connection) {
      this.connection = connection;
    }

    @Override
    public Connection getConnection() {
      return connection;
    }
  }

  private static final class NoResources implements ResourceProvider {
    @Override
    public @Nullable LoadableResource getResource(String name) {
      return null;
    }

    @Override
    public Collection<LoadableResource> getResources(String prefix, String[] suffixes) {
      return List.of();
    }
  }
}
