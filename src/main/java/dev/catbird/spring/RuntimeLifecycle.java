package dev.catbird.spring;

import dev.catbird.CatbirdRuntime;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.SmartLifecycle;

/**
 * Starts the runtime after all other beans, and stops it before them, so that a handler never meets
 * a bean that is not ready. A node with the runtime turned off still checks its declarations.
 */
final class RuntimeLifecycle implements SmartInitializingSingleton, SmartLifecycle {

  private final ConfigurableListableBeanFactory beans;
  private final boolean enabled;
  private volatile @Nullable RuntimeAssembly assembly;
  private volatile @Nullable CatbirdRuntime runtime;

  RuntimeLifecycle(ConfigurableListableBeanFactory beans, boolean enabled) {
    this.beans = beans;
    this.enabled = enabled;
  }

  /** The runtime that was started last, if any was. */
  Optional<CatbirdRuntime> runtime() {
    return Optional.ofNullable(runtime);
  }

  @Override
  public void afterSingletonsInstantiated() {
    assembly = RuntimeAssembly.of(beans);
  }

  /** With nothing to run, a runtime would only hold a connection and keep the JVM alive. */
  @Override
  public void start() {
    RuntimeAssembly described = Objects.requireNonNull(assembly);
    if (enabled && described.hasWork()) {
      runtime = described.builder().start();
    }
  }

  /** It blocks, so that Spring's time limit for a phase cannot cut the grace period short. */
  @Override
  public void stop() {
    runtime().ifPresent(CatbirdRuntime::close);
  }

  @Override
  public boolean isRunning() {
    return runtime().filter(started -> started.health().isRunning()).isPresent();
  }
}
