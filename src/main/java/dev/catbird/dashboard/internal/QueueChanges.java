package dev.catbird.dashboard.internal;

import dev.catbird.http.Response;
import dev.catbird.job.Limits;
import dev.catbird.job.Queue;
import java.util.Optional;
import java.util.function.Predicate;

/** Pausing a queue and setting its limits. */
final class QueueChanges {
  private QueueChanges() {}

  static Response pause(Visit visit) {
    return change(visit, Notice.QUEUE_PAUSED, visit.catbird()::pause);
  }

  static Response resume(Visit visit) {
    return change(visit, Notice.QUEUE_RESUMED, visit.catbird()::resume);
  }

  static Response resetLimits(Visit visit) {
    return change(visit, Notice.LIMITS_RESET, visit.catbird()::resetLimits);
  }

  static Response setLimits(Visit visit) {
    Limits limits = limits(visit.form());
    return change(
        visit,
        Notice.LIMITS_SET,
        queue -> {
          visit.catbird().setLimits(queue, limits);
          return true;
        });
  }

  private static Limits limits(Inputs form) {
    Limits limits = Limits.none();
    limits = form.positive("concurrency").map(limits::withGlobalConcurrency).orElse(limits);
    limits = form.positive("per-key").map(limits::withKeyConcurrency).orElse(limits);
    Optional<Integer> rate = form.positive("rate");
    return rate.isEmpty()
        ? limits
        : limits.withRateLimit(
            rate.get(),
            form.seconds("period")
                .orElseThrow(() -> Inputs.invalid("period", "given with a rate")));
  }

  private static Response change(Visit visit, Notice notice, Predicate<Queue> change) {
    String name = QueuePage.find(visit).all().get(0).name();
    return notice.redirect(visit.queue(name), change.test(Queue.named(name)));
  }
}
