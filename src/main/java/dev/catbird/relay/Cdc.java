package dev.catbird.relay;

import dev.catbird.error.internal.Require;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How a relay uses logical replication. It is an immutable value. */
public final class Cdc {
  private static final Pattern NAME = Pattern.compile("[a-z_][a-z0-9_]{0,62}");

  private final String jdbcUrl;
  private final @Nullable String slot;
  private final String publication;

  private Cdc(String jdbcUrl, @Nullable String slot, String publication) {
    this.jdbcUrl = jdbcUrl;
    this.slot = slot;
    this.publication = publication;
  }

  /**
   * Replicates from the database at this JDBC URL, which names the user and password. A pool cannot
   * make such a connection, and PgBouncer may not pass it on.
   */
  public static Cdc from(String jdbcUrl) {
    if (!Require.present("The URL", jdbcUrl).startsWith("jdbc:postgresql:")) {
      throw new IllegalArgumentException("The URL for CDC must start with jdbc:postgresql:.");
    }
    return new Cdc(jdbcUrl, null, "catbird_relay");
  }

  /**
   * The temporary slot's name: by default one made from the database's and the table's. Each outbox
   * on a server needs its own.
   */
  public Cdc withSlot(String name) {
    return new Cdc(jdbcUrl, checked("slot", name), publication);
  }

  /** The publication's name: {@code catbird_relay} by default. */
  public Cdc withPublication(String name) {
    return new Cdc(jdbcUrl, slot, checked("publication", name));
  }

  String jdbcUrl() {
    return jdbcUrl;
  }

  String slot() {
    return Objects.requireNonNull(slot);
  }

  Cdc withDefaultSlot(String name) {
    return slot == null ? withSlot(name) : this;
  }

  String publication() {
    return publication;
  }

  private static String checked(String what, String name) {
    if (!NAME.matcher(Require.name("The " + what + "'s name", name)).matches()
        || name.startsWith("cb_")) {
      throw new IllegalArgumentException(
          "The %s's name \"%s\" must have up to 63 lower-case letters, digits and underscores, and not start with a digit or cb_."
              .formatted(what, name));
    }
    return name;
  }
}
