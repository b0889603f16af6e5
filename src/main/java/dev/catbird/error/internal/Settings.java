package dev.catbird.error.internal;

import java.util.List;
import java.util.function.Consumer;

/**
 * The settings of an immutable declaration, as fields of a subclass that hold immutable values.
 * They are changed only inside {@link #changed}, before the declaration's final field publishes
 * them.
 */
public abstract class Settings<O extends Settings<O>> implements Cloneable {
  /** Every field, since two declarations are equal if these are. */
  public abstract List<?> values();

  /** A copy, to which {@code change} has been applied. */
  @SuppressWarnings("unchecked") // O is the subclass itself.
  public final O changed(Consumer<O> change) {
    try {
      O copy = (O) clone();
      change.accept(copy);
      return copy;
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }
}
