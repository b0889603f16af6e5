package dev.catbird.bench;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.Flow;
import java.util.regex.Pattern;

/** An event stream's client, which expects the numbers from 0, each once and in order. */
final class WireClient implements Flow.Subscriber<String> {
  private static final Pattern ITEM = Pattern.compile("<li>(\\d+)</li>");

  private volatile int received;
  private volatile boolean open;
  private volatile boolean failed;

  WireClient(HttpClient http, String url) {
    http.sendAsync(
            HttpRequest.newBuilder(URI.create(url)).build(),
            HttpResponse.BodyHandlers.fromLineSubscriber(this))
        .whenComplete((response, error) -> failed = true);
  }

  boolean isOpen() {
    return open;
  }

  /** Whether its stream has ended, or has brought a number out of turn. */
  boolean hasFailed() {
    return failed;
  }

  int received() {
    return received;
  }

  @Override
  public void onSubscribe(Flow.Subscription lines) {
    lines.request(Long.MAX_VALUE);
  }

  @Override
  public void onNext(String line) {
    open = true;
    ITEM.matcher(line).results().forEach(item -> receive(Integer.parseInt(item.group(1))));
  }

  @Override
  public void onError(Throwable error) {}

  @Override
  public void onComplete() {}

  private void receive(int number) {
    if (number != received++) {
      failed = true;
    }
  }
}
