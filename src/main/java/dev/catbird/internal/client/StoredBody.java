package dev.catbird.internal.client;

import dev.catbird.codec.TypeRef;
import dev.catbird.internal.store.Body;
import java.util.Map;

/** The payload and headers of a job or a message, decoded when they are asked for. */
abstract class StoredBody {
  private final Body body;
  private final Payloads payloads;

  StoredBody(Body body, Payloads payloads) {
    this.body = body;
    this.payloads = payloads;
  }

  public <T> T payload(Class<T> type) {
    return payloads.decode(this, body.payload(), type);
  }

  public <T> T payload(TypeRef<T> type) {
    return payloads.decode(this, body.payload(), type.type());
  }

  public Map<String, String> headers() {
    return Payloads.decodeHeaders(body.headers());
  }

  /** The bytes of the payload and headers, as they are held. */
  public int bodySize() {
    return body.payload().length + (body.headers() == null ? 0 : body.headers().length);
  }
}
