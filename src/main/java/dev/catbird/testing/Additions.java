package dev.catbird.testing;

import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Payloads;
import dev.catbird.job.JobType;
import dev.catbird.stream.internal.Patterns;
import java.lang.reflect.Type;
import java.util.List;
import java.util.function.Predicate;

/**
 * Assertions on the jobs that were enqueued and the messages that were published. One that does not
 * hold throws an {@link AssertionError} that lists what was there instead. Payloads are the same if
 * they are {@code equals}, or if the codec makes the same content of them.
 */
public abstract sealed class Additions permits TestKit, JobResult {
  final Payloads payloads;

  Additions(Payloads payloads) {
    this.payloads = payloads;
  }

  abstract List<Added> addedJobs();

  abstract List<Added> addedMessages();

  /** The payloads of the jobs of this type, in the order in which they were enqueued. */
  public <T> List<T> enqueued(JobType<T> type) {
    return addedJobs().stream()
        .filter(isOf(type))
        .map(job -> job.<T>payload(type.payloadType()))
        .toList();
  }

  /** Checks that a job of this type was enqueued. */
  public void assertEnqueued(JobType<?> type) {
    requireJob(type, "", job -> true);
  }

  /** Checks that a job of this type was enqueued with this payload. */
  public <T> void assertEnqueued(JobType<T> type, T payload) {
    Require.present("The payload", payload);
    Type declared = Require.present("The job type", type).payloadType();
    requireJob(type, with(payload, declared), job -> job.holds(payload, declared));
  }

  /** Checks that a job of this type was enqueued with a payload that meets the condition. */
  public <T> void assertEnqueuedMatching(JobType<T> type, Predicate<? super T> condition) {
    Require.present("The condition", condition);
    requireJob(
        type, " with a matching payload", job -> job.<T>matches(type.payloadType(), condition));
  }

  /** Checks that no job of this type was enqueued. */
  public void assertNotEnqueued(JobType<?> type) {
    refuse("job of type \"" + type.name() + "\"", addedJobs(), isOf(type));
  }

  /** The payloads of the messages whose topics match the pattern, in order. */
  public <T> List<T> published(String pattern, Class<T> type) {
    Require.present("The payload's type", type);
    return addedMessages().stream()
        .filter(isOn(pattern))
        .map(message -> message.<T>payload(type))
        .toList();
  }

  /** Checks that a message was published whose topic matches the pattern. */
  public void assertPublished(String pattern) {
    requireMessage(pattern, "", message -> true);
  }

  /** Checks that a message was published with this payload, on a topic that matches the pattern. */
  public void assertPublished(String pattern, Object payload) {
    Type type = Require.present("The payload", payload).getClass();
    requireMessage(pattern, with(payload, type), message -> message.holdsWhole(payload));
  }

  /** As {@link #assertPublished(String, Object)}, for a payload that meets a condition. */
  public <T> void assertPublishedMatching(
      String pattern, Class<T> type, Predicate<? super T> condition) {
    Require.present("The payload's type", type);
    Require.present("The condition", condition);
    requireMessage(
        pattern, " with a matching payload", message -> message.<T>matches(type, condition));
  }

  /** Checks that no message was published whose topic matches the pattern. */
  public void assertNotPublished(String pattern) {
    refuse("message on \"" + pattern + "\"", addedMessages(), isOn(pattern));
  }

  /** Goes at the end of a failure message. */
  String context() {
    return "";
  }

  private String with(Object payload, Type type) {
    return " with "
        + Listing.cut(Added.of("The expected value", payload, type, payloads).payloadText());
  }

  private void requireJob(JobType<?> type, String detail, Predicate<Added> condition) {
    Predicate<Added> kind = isOf(type);
    require(
        "job of type \"" + type.name() + "\"" + detail, "enqueued", addedJobs(), kind, condition);
  }

  private void requireMessage(String pattern, String detail, Predicate<Added> condition) {
    Predicate<Added> kind = isOn(pattern);
    require(
        "message on \"" + pattern + "\"" + detail, "published", addedMessages(), kind, condition);
  }

  private void require(
      String what, String verb, List<Added> all, Predicate<Added> kind, Predicate<Added> detail) {
    List<Added> alike = all.stream().filter(kind).toList();
    if (alike.stream().noneMatch(detail)) {
      String found =
          all.isEmpty()
              ? "nothing was " + verb + "."
              : "these were "
                  + verb
                  + ":"
                  + Listing.of(alike.isEmpty() ? all : alike, Added::toString);
      throw new AssertionError("Expected a " + what + ", but " + found + context());
    }
  }

  private static void refuse(String what, List<Added> all, Predicate<Added> kind) {
    List<Added> found = all.stream().filter(kind).toList();
    if (!found.isEmpty()) {
      throw new AssertionError(
          "Expected no " + what + ", but found:" + Listing.of(found, Added::toString));
    }
  }

  static boolean isNamed(JobType<?> type, String name) {
    return type.name().equals(name) || type.formerNames().contains(name);
  }

  private static Predicate<Added> isOf(JobType<?> type) {
    Require.present("The job type", type);
    return job -> isNamed(type, job.name());
  }

  private static Predicate<Added> isOn(String pattern) {
    Patterns patterns = Patterns.of(pattern);
    return message -> patterns.matches(message.name());
  }
}
