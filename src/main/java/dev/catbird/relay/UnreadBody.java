package dev.catbird.relay;

import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;

/**
 * Drains an answer's body, so that its connection can be used again, and says whether it ended. The
 * client's own timeout stops at the headers, and only the status matters, so one that breaks or
 * never ends is cut off and is no failure.
 */
final class UnreadBody implements HttpResponse.BodySubscriber<Boolean> {
  private final CompletableFuture<Boolean> ended;

  UnreadBody(Duration timeout) {
    this.ended =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored")
  public void onSubscribe(Flow.Subscription subscription) {
    ended.thenAccept(
        whole -> {
          if (!whole) {
            subscription.cancel();
          }
        });
    subscription.request(Long.MAX_VALUE);
  }

  @Override
  public void onNext(List<ByteBuffer> item) {}

  @Override
  public void onError(Throwable error) {
    ended.complete(false);
  }

  @Override
  public void onComplete() {
    ended.complete(true);
  }

  @Override
  public CompletionStage<Boolean> getBody() {
    return ended;
  }
}
