package dev.catbird.spring;

import dev.catbird.Catbird;

/** A bean that changes how the {@link Catbird} bean is built, after the properties. */
@FunctionalInterface
public interface CatbirdCustomizer {
  void customize(Catbird.Builder catbird);
}
