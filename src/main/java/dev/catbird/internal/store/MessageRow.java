package dev.catbird.internal.store;

import dev.catbird.stream.NewMessage;
import org.jspecify.annotations.Nullable;

/** A message that is ready to be written. */
public record MessageRow(NewMessage message, Body body) implements Inserts.Row {
  @Override
  public int size() {
    return body.size();
  }

  @Override
  public String scope() {
    return message.topic();
  }

  @Override
  public @Nullable String deduplicationKey() {
    return message.deduplicationKey().orElse(null);
  }
}
