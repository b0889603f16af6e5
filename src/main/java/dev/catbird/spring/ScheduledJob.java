package dev.catbird.spring;

import dev.catbird.job.Schedule;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a bean's {@code void} method as a job at each tick of a schedule, once across all processes.
 * It takes nothing, or a {@code Job<Void>}. The texts may hold placeholders, and
 * {@code @Transactional} works as for {@link HandleJob}. A schedule whose job has a payload or
 * options is a {@link Schedule} bean.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface ScheduledJob {
  /** The name of the schedule, and of its job type. */
  String value();

  /** A cron expression, or {@code "-"} for no ticks. Give this or {@link #every}. */
  String cron() default "";

  /** The time zone of {@link #cron}. */
  String zone() default "UTC";

  /** An interval, such as {@code "10s"} or {@code "PT1H"}. */
  String every() default "";

  /** The queue's name. If a handled job type or a bean declares that queue, its settings apply. */
  String queue() default "scheduled";

  Schedule.Missed missed() default Schedule.Missed.RUN_ONCE;

  Schedule.Overlap overlap() default Schedule.Overlap.ALLOW;
}
