package dev.catbird.internal.store;

import java.lang.reflect.Type;

/** Reads stored JSON with the user's codec. */
public interface Decoder {
  /** The caller vouches that {@code type} is {@code T}. {@code owner} names the value in errors. */
  @SuppressWarnings("TypeParameterUnusedInFormals")
  <T> T decode(Object owner, byte[] json, Type type);
}
