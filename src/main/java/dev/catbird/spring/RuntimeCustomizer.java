package dev.catbird.spring;

import dev.catbird.RuntimeBuilder;

/**
 * A bean that adds to the application's runtime, after the properties and annotated methods:
 * handlers as lambdas, triggers, failure hooks, or anything else that the builder takes.
 */
@FunctionalInterface
public interface RuntimeCustomizer {
  /** Called for each builder that is made from the beans. Do not start the runtime here. */
  void customize(RuntimeBuilder runtime);
}
