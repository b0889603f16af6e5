package dev.catbird.spring;

import dev.catbird.Catbird;
import dev.catbird.RuntimeBuilder;
import dev.catbird.job.JobInterceptor;
import dev.catbird.job.Queue;
import dev.catbird.job.RuntimeListener;
import dev.catbird.job.Schedule;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.core.task.VirtualThreadTaskExecutor;

/**
 * The runtime that the context's properties and beans describe.
 *
 * @param hasWork whether anything was declared that needs a runtime
 */
record RuntimeAssembly(RuntimeBuilder builder, boolean hasWork) {

  static RuntimeAssembly of(ConfigurableListableBeanFactory beans) {
    CatbirdProperties properties = beans.getBean(CatbirdProperties.class);
    RuntimeBuilder builder = beans.getBean(Catbird.class).runtime();
    Misconfiguration.blame("catbird.runtime", () -> apply(properties.runtime(), builder, beans));
    all(beans, Instrumentation.class).forEach(each -> each.instrument(builder));
    all(beans, RuntimeListener.class).forEach(builder::withListener);
    all(beans, JobInterceptor.class).forEach(builder::withInterceptor);

    Map<String, Queue> overrides = queueBeans(beans);
    Map<String, Queue> queues = new TreeMap<>(overrides);
    boolean hasMethods = new AnnotatedMethods(beans, builder, queues).register();
    overrides.putAll(configure(queues, properties.queues()));
    overrides.values().forEach(builder::queue);

    List<Schedule> schedules = all(beans, Schedule.class);
    schedules.forEach(builder::schedule);
    List<RuntimeCustomizer> customizers = all(beans, RuntimeCustomizer.class);
    customizers.forEach(customizer -> customizer.customize(builder));
    return new RuntimeAssembly(
        builder,
        hasMethods
            || !schedules.isEmpty()
            || !customizers.isEmpty()
            || properties.runtime().streamRetention() != null);
  }

  private static RuntimeBuilder apply(
      CatbirdProperties.Running properties,
      RuntimeBuilder builder,
      ConfigurableListableBeanFactory beans) {
    if (properties.streamRetention() != null) {
      builder.withStreamRetention(properties.streamRetention());
    }
    if (properties.directDataSource() != null) {
      String property = "catbird.runtime.direct-data-source";
      builder.withDirectDataSource(
          ChosenDataSource.of(beans, property, properties.directDataSource()).pool());
    }
    Environment environment = beans.getBean(Environment.class);
    if (environment.getProperty("spring.threads.virtual.enabled", Boolean.class, false)
        && Runtime.version().feature() >= 21) {
      builder.withThreadFactory(
          new VirtualThreadTaskExecutor("catbird-handler-").getVirtualThreadFactory());
    }
    return builder.withShutdownGrace(properties.shutdownGrace());
  }

  private static Map<String, Queue> queueBeans(ConfigurableListableBeanFactory beans) {
    Map<String, Queue> queues = new TreeMap<>();
    for (Queue queue : all(beans, Queue.class)) {
      Queue other = queues.put(queue.name(), queue);
      if (other != null && !other.equals(queue)) {
        throw new Misconfiguration(
            queue + " is two beans, with different settings.", "Remove one of them.");
      }
    }
    return queues;
  }

  private static Map<String, Queue> configure(
      Map<String, Queue> declared, Map<String, QueueProperties> configured) {
    Map<String, Queue> queues = new TreeMap<>();
    configured.forEach(
        (name, properties) -> {
          String source = "catbird.queues." + name;
          Queue queue = declared.get(name);
          if (queue == null) {
            throw new Misconfiguration(
                "%s names none of the application's queues, which are %s."
                    .formatted(source, declared.keySet()),
                "Correct the name, in brackets if it has a dot: catbird.queues[a.b]. A queue that no annotated method serves must be a Queue bean.");
          }
          queues.put(name, Misconfiguration.blame(source, () -> properties.applyTo(queue)));
        });
    return queues;
  }

  private static <T> List<T> all(ConfigurableListableBeanFactory beans, Class<T> type) {
    return beans.getBeanProvider(type).orderedStream().toList();
  }
}
