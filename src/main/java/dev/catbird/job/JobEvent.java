package dev.catbird.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.codec.Json;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The payload of a message that a queue {@linkplain Queue#withEvents with events} publishes. Its
 * topic is {@code catbird.job.<queue>.<kind>} and its key is the job's id. The kinds are {@code
 * started}, {@code progress}, {@code completed}, {@code retrying} and {@code failed}. It is always
 * written with the standard codec.
 *
 * @param progress for {@code progress}
 * @param output for {@code completed}, if the job set one
 * @param error for {@code retrying} and {@code failed}
 */
public record JobEvent(
    String kind,
    long id,
    String queue,
    String type,
    int attempt,
    @Nullable Progress progress,
    @Nullable Json output,
    @Nullable String error) {
  private static final Pattern NOT_IN_SEGMENT = Pattern.compile("[.*#\\p{Z}]");
  private static final int LONGEST_SEGMENT = 200;

  /**
   * The pattern for a queue's events. In its name, what a segment cannot hold becomes {@code _}.
   */
  public static String pattern(Queue queue) {
    return topic(queue.name(), "*");
  }

  /** The topic that this event is published on. */
  public String topic() {
    return topic(queue, kind);
  }

  private static String topic(String queue, String kind) {
    String segment = NOT_IN_SEGMENT.matcher(queue).replaceAll("_");
    while (segment.getBytes(UTF_8).length > LONGEST_SEGMENT) {
      segment = segment.substring(0, segment.offsetByCodePoints(segment.length(), -1));
    }
    return "catbird.job." + segment + "." + kind;
  }
}
