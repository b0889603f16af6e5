package dev.catbird.job;

import dev.catbird.codec.TypeRef;
import dev.catbird.error.internal.Require;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * Declares a value that is sent to a workflow from outside, at most once.
 *
 * @param <T> the value's type
 */
@SuppressWarnings("UnusedTypeParameter") // It types the values that callers send and read.
public final class Signal<T> {
  private final String name;
  private final Type valueType;

  private Signal(String name, Type valueType) {
    this.name = Require.name("A signal's name", name);
    if (valueType.equals(Void.class)) {
      throw new IllegalArgumentException(
          "Signal \"" + name + "\" needs a value to tell it from none. Use Boolean.");
    }
    this.valueType = valueType;
  }

  /** Declares a signal. The name has 1 to 255 bytes, and the type cannot be {@code Void}. */
  public static <T> Signal<T> named(String name, Class<T> type) {
    return new Signal<>(name, Require.present("The signal's type", type));
  }

  /** Declares a signal whose value is of a generic type. */
  public static <T> Signal<T> named(String name, TypeRef<T> type) {
    return new Signal<>(name, Require.present("The signal's type", type).type());
  }

  public String name() {
    return name;
  }

  public Type valueType() {
    return valueType;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Signal<?> that
        && name.equals(that.name)
        && valueType.equals(that.valueType);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return "Signal \"" + name + "\"";
  }
}
