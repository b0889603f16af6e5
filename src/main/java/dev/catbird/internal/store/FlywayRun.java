package dev.catbird.internal.store;

import dev.catbird.error.SchemaException;
import dev.catbird.job.Storage;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.MigrationVersion;
import org.flywaydb.core.api.ResourceProvider;
import org.flywaydb.core.api.migration.Context;
import org.flywaydb.core.api.migration.JavaMigration;
import org.flywaydb.core.api.resource.LoadableResource;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Has Flyway apply our scripts inside the migrator's transaction. It is handed the scripts and
 * scans nothing, so it never meets the application's own migrations or callbacks.
 */
final class FlywayRun {
  private static final String SEARCH_PATH = "SELECT current_setting('search_path')";
  private static final String RESTORE_SEARCH_PATH = "SELECT set_config('search_path', ?, false)";

  private FlywayRun() {}

  static void migrate(Session session, int installedVersion, Storage storage) {
    Schema schema = session.schema();
    String searchPath = session.one(SEARCH_PATH, row -> row.getString(1));
    try {
      Flyway.configure(FlywayRun.class.getClassLoader())
          .dataSource(new OneConnection(GuardedConnection.of(session.connection(), call -> {})))
          .schemas(schema.name())
          .createSchemas(false)
          .table(Migrator.HISTORY)
          .baselineOnMigrate(true)
          .baselineVersion(Integer.toString(installedVersion))
          .resourceProvider(new NoResources())
          .javaMigrationClassProvider(List::of)
          .skipDefaultCallbacks(true)
          .javaMigrations(
              MigrationScript.ALL.stream()
                  .map(script -> new Step(script, schema, storage))
                  .toArray(JavaMigration[]::new))
          .load()
          .migrate();
    } catch (FlywayException e) {
      throw new SchemaException(
          "Schema " + schema.quoted() + " could not be migrated: " + e.getMessage(), e);
    } catch (LinkageError e) {
      throw new SchemaException(
          "Flyway's jars do not fit together. Declare org.flywaydb:flyway-database-postgresql at the"
              + " version of your flyway-core or, with Flyway 9 or older, exclude it from Catbird.",
          e);
    }
    session.execute(RESTORE_SEARCH_PATH, searchPath);
  }

  private record Step(MigrationScript script, Schema schema, Storage storage)
      implements JavaMigration {
    @Override
    public MigrationVersion getVersion() {
      return MigrationVersion.fromVersion(Integer.toString(script.version()));
    }

    @Override
    public String getDescription() {
      return script.description();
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
      Migrator.execute(context.getConnection(), script.up(schema, storage));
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
