package dev.catbird.spring;

import dev.catbird.RuntimeBuilder;
import dev.catbird.job.BatchHandler;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.job.Schedule;
import dev.catbird.job.TransactionRunner;
import dev.catbird.stream.Message;
import dev.catbird.stream.MessagesHandler;
import dev.catbird.stream.Subscription;
import java.lang.annotation.Annotation;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.ResolvableType;

/** Gives a runtime the handlers, consumers and schedules that are methods of beans. */
final class AnnotatedMethods {
  private static final ResolvableType MESSAGES =
      ResolvableType.forClassWithGenerics(List.class, Message.class);

  private final ConfigurableListableBeanFactory beans;
  private final RuntimeBuilder runtime;
  private final Map<String, Queue> queues;
  private final HandlerTransactions transactions;
  private final Map<String, BeanMethod> taken = new HashMap<>();

  /** The queues that the methods serve are added to {@code queues}, unless it has their names. */
  AnnotatedMethods(
      ConfigurableListableBeanFactory beans, RuntimeBuilder runtime, Map<String, Queue> queues) {
    this.beans = beans;
    this.runtime = runtime;
    this.queues = queues;
    this.transactions = new HandlerTransactions(beans);
  }

  /** Says whether there were any. */
  boolean register() {
    List<BeanMethod> methods = BeanMethod.allIn(beans);
    each(methods, HandleJob.class, this::handle);
    each(methods, ConsumeMessages.class, this::consume);
    // Last, so that a schedule finds the queues that job types declare.
    each(methods, ScheduledJob.class, this::schedule);
    return !methods.isEmpty();
  }

  private static <A extends Annotation> void each(
      List<BeanMethod> methods, Class<A> type, BiConsumer<BeanMethod, A> register) {
    for (BeanMethod method : methods) {
      A annotation = method.annotation(type);
      if (annotation != null) {
        Misconfiguration.blame(
            method,
            () -> {
              register.accept(method, annotation);
              return method;
            });
      }
    }
  }

  private void handle(BeanMethod method, HandleJob annotation) {
    String name = resolve(annotation.value());
    JobParameter parameter = new JobParameter(method);
    var declared = Declared.around(method, annotation.declaredIn(), JobType.class, beans);
    JobType<?> type =
        name.isEmpty()
            ? declared.only("whose payload it takes", parameter::accepts)
            : declared.only(named(name), candidate -> candidate.name().equals(name));
    handle(method, type, parameter, parameter.isBatch() ? annotation.batchSize() : 1);
  }

  private <T> void handle(BeanMethod method, JobType<T> type, JobParameter parameter, int size) {
    take(type, method);
    BatchHandler<T> handler = parameter.handler(type);
    transactions
        .runnerFor(method)
        .ifPresentOrElse(
            runner -> runtime.handleBatchInTransaction(type, size, runner, handler),
            () -> runtime.handleBatch(type, size, handler));
    Queue first = queues.putIfAbsent(type.queue().name(), type.queue());
    if (first != null
        && !first.equals(type.queue())
        && beans.getBeanProvider(Queue.class).stream().noneMatch(first::equals)) {
      throw new Misconfiguration(
          "%s of %s is declared twice, with different settings.".formatted(first, method),
          "Share one declaration.");
    }
  }

  private void consume(BeanMethod method, ConsumeMessages annotation) {
    String name = resolve(annotation.value());
    Subscription subscription =
        Declared.around(method, annotation.declaredIn(), Subscription.class, beans)
            .only(named(name), candidate -> candidate.name().equals(name));
    take(subscription, method);
    boolean single = method.parameter().resolve() == Message.class;
    if (!single && (annotation.byKey() || !method.parameter().isAssignableFrom(MESSAGES))) {
      throw new Misconfiguration(
          method + " cannot take the messages of " + subscription + ".",
          "Have it take a Message or, unless it consumes by key, a List<Message>.");
    }
    Optional<TransactionRunner> runner = transactions.runnerFor(method);
    if (annotation.byKey()) {
      runner.ifPresentOrElse(
          found -> runtime.consumeByKeyInTransaction(subscription, found, method::call),
          () -> runtime.consumeByKey(subscription, method::call));
    } else {
      MessagesHandler handler = single ? oneByOne(method) : method::call;
      runner.ifPresentOrElse(
          found -> runtime.consumeInTransaction(subscription, found, handler),
          () -> runtime.consume(subscription, handler));
    }
  }

  private static MessagesHandler oneByOne(BeanMethod method) {
    return messages -> {
      for (Message message : messages) {
        // Or a consumer that was stopped would go on behind the one that has taken over.
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        method.call(message);
      }
    };
  }

  private void schedule(BeanMethod method, ScheduledJob annotation) {
    String name = resolve(annotation.value());
    String cron = resolve(annotation.cron());
    String every = resolve(annotation.every());
    if (cron.isEmpty() == every.isEmpty()) {
      throw new Misconfiguration(
          "The @ScheduledJob of " + method + " must say when it ticks, in one way.",
          "Give it either cron or every.");
    }
    JobType<Void> type =
        queues.computeIfAbsent(resolve(annotation.queue()), Queue::named).jobType(name);
    handle(method, type, new JobParameter(method), 1);
    if (!cron.equals("-")) {
      Schedule schedule =
          cron.isEmpty()
              ? Schedule.every(name, DurationStyle.detectAndParse(every), type.job())
              : Schedule.cron(name, cron, zone(resolve(annotation.zone())), type.job());
      runtime.schedule(schedule.withMissed(annotation.missed()).withOverlap(annotation.overlap()));
    }
  }

  private static ZoneId zone(String id) {
    try {
      return ZoneId.of(id);
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  private void take(Object declaration, BeanMethod method) {
    BeanMethod other = taken.putIfAbsent(declaration.toString(), method);
    if (other != null) {
      throw new Misconfiguration(
          "%s has two handlers: %s and %s.".formatted(declaration, other, method),
          "Remove one, or give each a declaration with a name of its own.");
    }
  }

  private String resolve(String text) {
    return Objects.requireNonNullElse(beans.resolveEmbeddedValue(text), "");
  }

  private static String named(String name) {
    return "named \"" + name + "\"";
  }
}
