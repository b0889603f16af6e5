package dev.catbird.internal.runtime;

import dev.catbird.internal.client.Installation;
import dev.catbird.internal.store.Sessions;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lets Catbird's own adapters reach behind the entry points, with no public method for it. The
 * entry points lie above this package, so they are passed as objects, and install the accessors
 * when their classes are initialised.
 */
public final class Internals {
  private static volatile @Nullable Function<Object, Installation> installations;
  private static volatile @Nullable Function<Object, Plan> plans;
  private static volatile @Nullable Function<Object, Sessions> sessions;

  private Internals() {}

  public static void install(
      Function<Object, Installation> installationOf,
      Function<Object, Plan> planOf,
      Function<Object, Sessions> sessionsOf) {
    sessions = sessionsOf;
    installations = installationOf;
    plans = planOf;
  }

  /** The installation of a {@code Catbird} or of a {@code RuntimeBuilder}. */
  public static Installation installationOf(Object catbirdOrBuilder) {
    return Objects.requireNonNull(installations).apply(catbirdOrBuilder);
  }

  /** Where a {@code Catbird}'s operations run: not on the pool while a transaction is current. */
  public static Sessions sessionsOf(Object catbird) {
    return Objects.requireNonNull(sessions).apply(catbird);
  }

  /** What a {@code RuntimeBuilder} would start now, checked as its {@code start} does. */
  public static Plan planOf(Object builder) {
    return Objects.requireNonNull(plans).apply(builder);
  }
}
