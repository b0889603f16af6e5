package dev.catbird.internal.runtime;

import dev.catbird.internal.client.Installation;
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

  private Internals() {}

  public static void install(
      Function<Object, Installation> installationOf, Function<Object, Plan> planOf) {
    installations = installationOf;
    plans = planOf;
  }

  /** The installation of a {@code Catbird} or of a {@code CatbirdRuntime.Builder}. */
  public static Installation installationOf(Object catbirdOrBuilder) {
    return Objects.requireNonNull(installations).apply(catbirdOrBuilder);
  }

  /** What a {@code CatbirdRuntime.Builder} would start now, checked as its {@code start} does. */
  public static Plan planOf(Object builder) {
    return Objects.requireNonNull(plans).apply(builder);
  }
}
