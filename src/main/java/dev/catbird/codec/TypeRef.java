package dev.catbird.codec;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;

/** Names a generic type, which a class literal cannot: {@code new TypeRef<List<Order>>() {}}. */
public abstract class TypeRef<T> {
  private final Type type;

  protected TypeRef() {
    if (!(getClass().getGenericSuperclass() instanceof ParameterizedType parent)
        || parent.getActualTypeArguments()[0] instanceof TypeVariable<?>) {
      throw new IllegalArgumentException(
          "A TypeRef must spell out its type, as in new TypeRef<List<Order>>() {}.");
    }
    this.type = parent.getActualTypeArguments()[0];
  }

  public final Type type() {
    return type;
  }
}
