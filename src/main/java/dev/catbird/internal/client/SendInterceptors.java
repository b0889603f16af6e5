package dev.catbird.internal.client;

import dev.catbird.error.internal.Require;
import dev.catbird.job.Enqueued;
import dev.catbird.job.NewJob;
import dev.catbird.job.SendInterceptor;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Published;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Two interceptors as one. */
public record SendInterceptors(SendInterceptor outer, SendInterceptor inner)
    implements SendInterceptor {
  private static final SendInterceptor NONE = new SendInterceptor() {};

  /** All of these as one, each inside those before it. */
  public static SendInterceptor of(List<SendInterceptor> all) {
    return all.stream().reduce(SendInterceptors::new).orElse(NONE);
  }

  @Override
  public Map<String, String> headers() {
    Map<String, String> first = outer.headers();
    Map<String, String> second = inner.headers();
    return first.isEmpty() ? second : second.isEmpty() ? first : Require.headers(first, second);
  }

  @Override
  public List<Enqueued> enqueue(List<NewJob<?>> jobs, Supplier<List<Enqueued>> proceed) {
    return outer.enqueue(jobs, () -> inner.enqueue(jobs, proceed));
  }

  @Override
  public List<Published> publish(List<NewMessage> messages, Supplier<List<Published>> proceed) {
    return outer.publish(messages, () -> inner.publish(messages, proceed));
  }
}
