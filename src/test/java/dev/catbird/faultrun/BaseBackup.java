package dev.catbird.faultrun;

import dev.catbird.support.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import java.util.stream.Stream;

/** Copies a running server's files for a standby. The embedded server has no pg_basebackup. */
final class BaseBackup {
  /** Keeps the WAL that the standby needs. */
  static final String SLOT = "standby";

  private static final Set<String> LEFT_EMPTY = Set.of("pg_wal", "pg_replslot");

  private BaseBackup() {}

  static void take(Server source, Path target) throws IOException, SQLException {
    try (Connection connection = source.connect()) {
      boolean old = connection.getMetaData().getDatabaseMajorVersion() < 15;
      String start = old ? "pg_start_backup('standby', true, false)" : "pg_backup_start('', true)";
      String stop = old ? "pg_stop_backup(false, false)" : "pg_backup_stop(false)";
      Sql.execute(connection, "SELECT pg_create_physical_replication_slot(?, true)", SLOT);
      Sql.execute(connection, "SELECT " + start);
      copy(source.data(), target);
      String label = Sql.query(connection, String.class, "SELECT labelfile FROM " + stop).get(0);
      Files.writeString(target.resolve("backup_label"), label);
    }
    Files.delete(target.resolve("postmaster.pid"));
    Files.createFile(target.resolve("standby.signal"));
  }

  private static void copy(Path from, Path to) throws IOException {
    try {
      Files.copy(from, to, StandardCopyOption.COPY_ATTRIBUTES);
      if (Files.isDirectory(to)) {
        boolean leftEmpty = LEFT_EMPTY.contains(from.getFileName().toString());
        try (Stream<Path> entries = Files.list(from)) {
          for (Path entry : entries.toList()) {
            if (!leftEmpty || entry.toString().endsWith(".history")) {
              copy(entry, to.resolve(entry.getFileName()));
            }
          }
        }
      }
    } catch (NoSuchFileException removedMeanwhile) {
      // The WAL says what became of it.
    }
  }
}
