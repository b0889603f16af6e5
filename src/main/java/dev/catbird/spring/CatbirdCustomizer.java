package dev.catbird.spring;

import dev.catbird.Catbird;

/** A bean that changes how the {@link Catbird} bean is built, after the properties. */
@FunctionalInterface
public interface CatbirdCustomizer {
  /**
   * Called once, before the bean is built. Several customizers are called in their beans' order.
   */
  void customize(Catbird.Builder catbird);
}
