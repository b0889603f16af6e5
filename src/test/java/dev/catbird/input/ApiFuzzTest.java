package dev.catbird.input;

import static dev.catbird.support.OddInput.oneOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Operations;
import dev.catbird.codec.Json;
import dev.catbird.error.AwaitTimeoutException;
import dev.catbird.error.ClaimLostException;
import dev.catbird.error.CodecException;
import dev.catbird.error.NotFoundException;
import dev.catbird.error.PositionExpiredException;
import dev.catbird.job.Backoff;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobState;
import dev.catbird.job.Limits;
import dev.catbird.job.Schedule;
import dev.catbird.job.Signal;
import dev.catbird.stream.NewMessage;
import dev.catbird.support.OddInput;
import dev.catbird.support.PullFixture;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Calls public methods at random, with odd values and with what earlier calls have returned. */
class ApiFuzzTest extends PullFixture {
  private static final int CALLS = 3000;
  private static final String LEFT_OUT = "close|valueOf|runtime|builder|create|.*[mM]igrat.*";
  private static final List<Class<?>> REFUSALS =
      List.of(
          IllegalArgumentException.class,
          IllegalStateException.class,
          NotFoundException.class,
          AwaitTimeoutException.class,
          ClaimLostException.class,
          CodecException.class,
          PositionExpiredException.class);
  private static final Duration CENTURY = Duration.ofDays(36_525);

  private final Random random = OddInput.random();
  private final Map<Class<?>, List<Object>> values = new LinkedHashMap<>();
  private final Set<String> worked = new HashSet<>();
  private final Map<String, String> faults = new TreeMap<>();

  @Test
  void everyCallWorksOrIsRefusedWithItsCause() throws IllegalAccessException {
    Stream.of(
            0,
            -1,
            1,
            10_000,
            Integer.MAX_VALUE,
            Integer.MIN_VALUE,
            0L,
            -1L,
            1L,
            2L,
            Long.MAX_VALUE,
            Long.MIN_VALUE,
            0.5,
            Double.NaN,
            true,
            false,
            Duration.ZERO,
            Duration.ofNanos(-1),
            Duration.ofNanos(1),
            Duration.ofMillis(2),
            CENTURY,
            Duration.ofSeconds(Long.MAX_VALUE),
            Instant.MIN,
            Instant.MAX,
            Instant.EPOCH,
            Instant.parse("9999-12-31T23:59:59Z"),
            ZoneId.of("Pacific/Kiritimati"),
            JobState.FAILED,
            JobState.READY,
            Json.of("[]"),
            QUEUE,
            TEXT,
            TEXT.job("x"),
            JobFilter.all(),
            Limits.none(),
            Backoff.fixed(CENTURY),
            Signal.named("go", String.class),
            NewMessage.of("a", 1),
            Schedule.every("often", Duration.ofSeconds(1), TEXT.job("x")),
            catbird().pull(TEXT),
            catbird().cursor("reader"),
            all())
        .forEach(this::keep);

    for (int i = 0; i < CALLS; i++) {
      List<Class<?>> own = values.keySet().stream().filter(ApiFuzzTest::isOwn).toList();
      call(i % 3 == 0 ? catbird() : oneOf(random, values.get(oneOf(random, own))));
    }

    assertThat(faults).isEmpty();
    assertThat(worked).hasSizeGreaterThan(100).contains("enqueue", "publish", "saveSchedule");
  }

  private void call(Object target) throws IllegalAccessException {
    List<Method> methods = methods(target.getClass());
    if (methods.isEmpty()) {
      return;
    }
    Method method = oneOf(random, methods);
    Object[] arguments = Stream.of(method.getParameterTypes()).map(this::argument).toArray();
    boolean mayWait = target instanceof Operations || method.getName().startsWith("claim");
    if (mayWait && Arrays.asList(arguments).contains(CENTURY)) {
      return;
    }
    try {
      Object result = method.invoke(target, arguments);
      worked.add(method.getName());
      if (result != null && isOwn(result.getClass()) && !(result instanceof Operations)) {
        keep(result);
      }
    } catch (InvocationTargetException e) {
      if (!isClear(e.getCause())) {
        faults.put(
            "\n" + method, target + " " + Arrays.deepToString(arguments) + ": " + e.getCause());
      }
    }
  }

  private static boolean isClear(Throwable error) {
    return error.getMessage() != null
        && isOwn(error.getStackTrace()[0].getClassName())
        && (REFUSALS.contains(error.getClass())
            || (error instanceof NullPointerException
                && error.getMessage().matches(".* is null\\..*")));
  }

  private Object argument(Class<?> type) {
    if (!type.isPrimitive() && random.nextInt(20) == 0) {
      return null;
    }
    if (type == String.class || type == Object.class) {
      return random.nextBoolean() ? "a" : OddInput.text(random);
    }
    if (type == String[].class) {
      return new String[] {(String) argument(String.class)};
    }
    Class<?> boxed = MethodType.methodType(type).wrap().returnType();
    List<Class<?>> fitting = values.keySet().stream().filter(boxed::isAssignableFrom).toList();
    return fitting.isEmpty() ? null : oneOf(random, values.get(oneOf(random, fitting)));
  }

  private void keep(Object value) {
    values.computeIfAbsent(value.getClass(), type -> new ArrayList<>()).add(value);
  }

  private static List<Method> methods(Class<?> type) {
    return Stream.concat(Stream.of(type), Stream.of(type.getInterfaces()))
        .filter(face -> isOwn(face) && !face.getName().contains(".internal."))
        .flatMap(face -> Stream.of(face.getMethods()))
        .filter(method -> isOwn(method.getDeclaringClass()) && !method.getName().matches(LEFT_OUT))
        .filter(method -> Modifier.isPublic(method.getDeclaringClass().getModifiers()))
        .sorted(Comparator.comparing(Method::toString))
        .toList();
  }

  private static boolean isOwn(Class<?> type) {
    return isOwn(type.getName());
  }

  private static boolean isOwn(String className) {
    return className.startsWith("dev.catbird.");
  }
}
