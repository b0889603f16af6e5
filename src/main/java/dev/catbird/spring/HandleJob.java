package dev.catbird.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a bean's {@code void} method the handler of a job type. It takes the payload, a {@code
 * Job<T>}, a {@code List<Job<T>>} to handle batches, or nothing.
 *
 * <p>The {@code JobType} is a bean, or a static field of the method's class or of {@link
 * #declaredIn}. If the method is {@code @Transactional}, its writes commit with the job's
 * completion, and any exception rolls them back, a checked one too.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface HandleJob {
  /** The job type's name. It can be left out if only one type has the method's payload type. */
  String value() default "";

  /** Further classes whose static fields declare job types. */
  Class<?>[] declaredIn() default {};

  /** The most jobs in one call, for a method that takes a list. */
  int batchSize() default 100;
}
