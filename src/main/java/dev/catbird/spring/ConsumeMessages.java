package dev.catbird.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a bean's {@code void} method the consumer of a subscription. It takes a {@code Message} or
 * a {@code List<Message>}, and gets them in the stream's order.
 *
 * <p>The {@code Subscription} is a bean, or a static field of the method's class or of {@link
 * #declaredIn}. If the method is {@code @Transactional}, its writes for a batch commit with the
 * cursor, and any exception rolls them back, a checked one too.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface ConsumeMessages {
  /** The subscription's name. */
  String value();

  /** Further classes whose static fields declare subscriptions. */
  Class<?>[] declaredIn() default {};

  /**
   * Whether messages come one by one and in parallel, in order only within a key. The method then
   * takes a {@code Message}, and its transaction commits with that message's job.
   */
  boolean byKey() default false;
}
