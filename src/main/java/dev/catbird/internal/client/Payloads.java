package dev.catbird.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.exc.InvalidDefinitionException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import dev.catbird.codec.Json;
import dev.catbird.codec.JsonCodec;
import dev.catbird.codec.TypeRef;
import dev.catbird.error.CodecException;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.store.Body;
import dev.catbird.internal.store.Decoder;
import dev.catbird.internal.store.JobRow;
import dev.catbird.internal.store.MessageRow;
import dev.catbird.internal.store.Sessions;
import dev.catbird.job.JobEvent;
import dev.catbird.job.NewJob;
import dev.catbird.job.SendInterceptor;
import dev.catbird.stream.NewMessage;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Encodes and decodes what users store, within the size limit. {@code owner} names it in errors,
 * whose own messages never quote the value.
 */
public final class Payloads implements Decoder {
  private static final byte[] NULL = "null".getBytes(UTF_8);
  private static final Type HEADERS = new TypeRef<Map<String, String>>() {}.type();

  private final JsonCodec codec;
  private final int maxSize;
  private final SendInterceptor interceptor;

  public Payloads(JsonCodec codec, int maxSize, SendInterceptor interceptor) {
    this.interceptor = interceptor;
    this.codec = codec;
    this.maxSize = maxSize;
  }

  public SendInterceptor interceptor() {
    return interceptor;
  }

  /** The headers that the interceptors have for what this thread makes now. */
  public CommonHeaders commonHeaders() {
    return CommonHeaders.of(interceptor.headers());
  }

  public JobRow row(NewJob<?> job) {
    return row(Require.present("A job", job), commonHeaders());
  }

  JobRow row(NewJob<?> job, CommonHeaders common) {
    return new JobRow(job, body(job, common), null);
  }

  /** Headers pass the user's codec by, so that they stay readable where payloads are encrypted. */
  public static byte @Nullable [] encodeHeaders(Map<String, String> headers) {
    return headers.isEmpty()
        ? null
        : encode(JsonCodec.standard(), "Headers", headers, HEADERS, Integer.MAX_VALUE);
  }

  /** Encodes one of Catbird's own records, which the user's codec has no say in. */
  public static byte[] encodeOwn(Record value) {
    return encode(JsonCodec.standard(), "A record", value, value.getClass(), Integer.MAX_VALUE);
  }

  public static <T> T decodeOwn(byte[] json, Class<T> type) {
    return type.cast(decode(JsonCodec.standard(), "A record", json, type));
  }

  /**
   * The bodies of a list, by index. For the caller's open transaction they are all encoded now, so
   * that a bad one is refused before anything is written. One of our own is rolled back instead.
   */
  public static IntFunction<Body> bodies(Sessions sessions, int size, IntFunction<Body> encode) {
    return sessions.commitsAtOnce()
        ? encode
        : IntStream.range(0, size).mapToObj(encode).toList()::get;
  }

  /** With the job's own headers only, for a job that is stored to be enqueued later. */
  public Body body(NewJob<?> job) {
    return body(job, CommonHeaders.NONE);
  }

  Body body(NewJob<?> job, CommonHeaders common) {
    return new Body(
        encode(job.type(), job.payload(), job.type().payloadType()),
        common.encodeWith(job.headers()));
  }

  public MessageRow row(NewMessage message) {
    return row(Require.present("A message", message), commonHeaders());
  }

  public MessageRow row(NewMessage message, CommonHeaders common) {
    Object payload = message.payload();
    Type type = payload == null ? Void.class : payload.getClass();
    return new MessageRow(
        message, new Body(encode(message, payload, type), common.encodeWith(message.headers())));
  }

  public byte[] encode(Object owner, @Nullable Object value, Type type) {
    if (value != null && !(value instanceof Json)) {
      return encode(codec, owner, value, type, maxSize);
    }
    byte[] json = value instanceof Json raw ? raw.text().getBytes(UTF_8) : NULL;
    if (json.length > maxSize) {
      throw tooLarge(owner, readable(json.length), maxSize);
    }
    return json;
  }

  /** The answer is null only for {@code Void}. */
  @Override
  @SuppressWarnings({"unchecked", "NullAway", "TypeParameterUnusedInFormals"})
  public <T> T decode(Object owner, byte[] json, Type type) {
    if (type.equals(Void.class)) {
      return null;
    }
    JsonCodec reader = type.equals(JobEvent.class) ? JsonCodec.standard() : codec;
    return (T)
        (type.equals(Json.class)
            ? Json.of(new String(json, UTF_8))
            : decode(reader, owner, json, type));
  }

  @SuppressWarnings("unchecked")
  public static Map<String, String> decodeHeaders(byte @Nullable [] json) {
    return json == null
        ? Map.of()
        : Collections.unmodifiableMap(
            (Map<String, String>) decode(JsonCodec.standard(), "Headers", json, HEADERS));
  }

  private static byte[] encode(JsonCodec codec, Object owner, Object value, Type type, int limit) {
    LimitedBytes out = new LimitedBytes(limit);
    try {
      codec.encode(value, type, out);
      if (out.size() <= limit) {
        byte[] json = out.bytes();
        // Malformed JSON would be refused by the server, and take the user's transaction with it.
        if (!codec.equals(JsonCodec.standard())) {
          Json.of(UTF_8.newDecoder().decode(ByteBuffer.wrap(json)).toString());
        }
        return json;
      }
    } catch (Exception | StackOverflowError e) {
      if (!out.isCutShort()) {
        // The path to a value that holds itself is a thousand steps long.
        String why = Objects.toString(e.getMessage(), e.toString()).lines().findFirst().orElse("");
        throw new IllegalArgumentException(
            "%s: the payload cannot be encoded as JSON: %.500s".formatted(owner, why), e);
      }
    }
    throw tooLarge(owner, (out.isCutShort() ? "more than " : "") + readable(out.size()), limit);
  }

  private static IllegalArgumentException tooLarge(Object owner, String size, int limit) {
    return new IllegalArgumentException(
        ("%s: the payload is %s and the limit is %s. Store it elsewhere and pass a reference, or"
                + " raise the limit with withMaxPayloadSize.")
            .formatted(owner, size, readable(limit)));
  }

  private static Object decode(JsonCodec codec, Object owner, byte[] json, Type type) {
    Object value;
    try {
      value = codec.decode(json, type);
    } catch (Exception | StackOverflowError e) {
      throw new CodecException(misfit(owner, type) + field(e) + reason(e) + ".", e);
    }
    if (value == null) {
      throw new CodecException(misfit(owner, type) + ": it is null.");
    }
    return value;
  }

  private static String misfit(Object owner, Type type) {
    return owner + ": the stored JSON cannot be read as " + type.getTypeName();
  }

  /** The innermost field that was being read, unless its name is a map's key, which is data. */
  private static String field(Throwable error) {
    if (error instanceof JsonMappingException mapping && !mapping.getPath().isEmpty()) {
      JsonMappingException.Reference last = mapping.getPath().get(mapping.getPath().size() - 1);
      if (last.getFieldName() != null && !(last.getFrom() instanceof Map)) {
        return ", at field \"" + last.getFieldName() + "\"";
      }
    }
    return "";
  }

  /** In our own words, since Jackson's quote the payload. */
  private static String reason(Throwable error) {
    if (error instanceof InvalidDefinitionException invalid && invalid.getType() != null) {
      return ". Make %s a record, or give it a constructor without parameters"
          .formatted(invalid.getType().getRawClass().getName());
    }
    return error instanceof MismatchedInputException ? ": a value is missing or does not fit" : "";
  }

  private static String readable(long bytes) {
    return bytes < 1 << 20
        ? bytes + " bytes"
        : String.format(Locale.ROOT, "%.1f MiB (%d bytes)", bytes / (double) (1 << 20), bytes)
            .replace(".0 ", " ");
  }
}
