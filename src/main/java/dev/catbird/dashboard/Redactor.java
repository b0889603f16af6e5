package dev.catbird.dashboard;

import dev.catbird.codec.Json;
import java.util.Optional;

/**
 * Decides how much of the application's data a {@link Dashboard} shows. Every page and download
 * passes through it. Names, keys and topics do not.
 */
@FunctionalInterface
public interface Redactor {
  /** What a value is. */
  enum Kind {
    /** A job's payload. Its source is the job's type. */
    PAYLOAD,
    /** A job's output. Its source is the job's type. */
    OUTPUT,
    /** A message's payload. Its source is the topic. Job events hold outputs and errors. */
    MESSAGE,
    /** The headers of a job or message, as an object. Its source is the type or topic. */
    HEADERS,
    /** An error, as a JSON string. Its source is the job's type or the subscription's name. */
    ERROR,
    /** The note of a job's progress, as a JSON string. Its source is the job's type. */
    PROGRESS
  }

  /**
   * A value that is about to be shown.
   *
   * @param viewer the access of the one who would see it
   */
  record Content(Kind kind, String source, Json value, Access viewer) {
    /** Leaves the value out, so that it stays out of logs. */
    @Override
    public String toString() {
      return kind + " of \"" + source + "\"";
    }
  }

  /** What to show in its place; empty hides it. If this throws, the page is not shown. */
  Optional<Json> redact(Content content);

  /** Shows everything. */
  static Redactor none() {
    return content -> Optional.of(content.value());
  }

  /** Hides payloads, outputs, messages and headers. Errors and notes of progress are shown. */
  static Redactor payloads() {
    return content ->
        Optional.of(content.value())
            .filter(value -> content.kind() == Kind.ERROR || content.kind() == Kind.PROGRESS);
  }

  /**
   * Hides the value of each field and header, at any depth, whose name contains one of these words
   * in any case. A string with such a word and a double quote may be JSON, and is hidden whole.
   */
  static Redactor fields(String... words) {
    return new FieldRedactor(words);
  }
}
