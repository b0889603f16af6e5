package dev.catbird.codec;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;

/** Names a generic type, which a class literal cannot: {@code new TypeRef<List<Order>>() {}}. */
public abstract class TypeRef<T> {
  private final Type type;

  protected TypeRef() {
    if (!(getClass().getGenericSuperclass() instanceof ParameterizedType parent)
        || hasVariable(parent)) {
      throw new IllegalArgumentException(
          "A TypeRef must spell out its type, as in new TypeRef<List<Order>>() {}.");
    }
    this.type = parent.getActualTypeArguments()[0];
  }

  public final Type type() {
    return type;
  }

  private static boolean hasVariable(Type type) {
    if (type instanceof ParameterizedType generic) {
      return Arrays.stream(generic.getActualTypeArguments()).anyMatch(TypeRef::hasVariable);
    }
    if (type instanceof WildcardType wildcard) {
      return hasVariable(wildcard.getUpperBounds()[0]);
    }
    return type instanceof GenericArrayType array
        ? hasVariable(array.getGenericComponentType())
        : type instanceof TypeVariable<?>;
  }
}
