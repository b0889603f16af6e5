package dev.catbird.internal.client;

import dev.catbird.codec.TypeRef;
import dev.catbird.internal.store.Body;
import dev.catbird.job.JobContent;
import java.util.Map;

/** A job's body, decoded when it is asked for. */
public record StoredContent(long job, Body body, Payloads payloads) implements JobContent {
  @Override
  public <T> T payload(Class<T> type) {
    return payloads.decode(this, body.payload(), type);
  }

  @Override
  public <T> T payload(TypeRef<T> type) {
    return payloads.decode(this, body.payload(), type.type());
  }

  @Override
  public Map<String, String> headers() {
    return Payloads.decodeHeaders(body.headers());
  }

  @Override
  public String toString() {
    return "The content of job " + job;
  }
}
