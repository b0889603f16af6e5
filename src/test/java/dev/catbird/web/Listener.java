package dev.catbird.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.support.Wait;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** A client of an event stream, which reads it as the HTML standard tells a browser to. */
final class Listener implements Flow.Subscriber<String>, AutoCloseable {
  record Received(String name, String id, String data) {}

  private final List<Received> events = new CopyOnWriteArrayList<>();
  private final AtomicInteger comments = new AtomicInteger();
  private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
  private final List<String> data = new ArrayList<>();
  private String name = "message";
  private volatile String id = "";
  private volatile boolean ended;

  Listener(HttpRequest.Builder request) {
    Http.CLIENT
        .sendAsync(request.build(), HttpResponse.BodyHandlers.fromLineSubscriber(this))
        .whenComplete((response, error) -> ended = true);
  }

  List<Received> events() {
    return List.copyOf(events);
  }

  /** The data of the events of one name, joined. */
  String data(String name) {
    return events.stream()
        .filter(event -> event.name().equals(name))
        .map(Received::data)
        .collect(Collectors.joining());
  }

  String lastEventId() {
    return id;
  }

  int comments() {
    return comments.get();
  }

  Listener awaitPosition() {
    Wait.until(() -> !id.isEmpty());
    return this;
  }

  void awaitHtml(String html) {
    Wait.untilAsserted(() -> assertThat(data("message")).isEqualTo(html));
  }

  void awaitEnd() {
    Wait.until(() -> ended);
  }

  @Override
  public void onSubscribe(Flow.Subscription lines) {
    subscription.complete(lines);
    lines.request(Long.MAX_VALUE);
  }

  @Override
  public void onNext(String line) {
    if (line.isEmpty()) {
      if (!data.isEmpty()) {
        events.add(new Received(name, id, String.join("\n", data)));
      }
      data.clear();
      name = "message";
      return;
    }
    String[] parts = line.split(": ?", 2);
    String value = parts.length == 2 ? parts[1] : "";
    switch (parts[0]) {
      case "" -> comments.incrementAndGet();
      case "data" -> data.add(value);
      case "event" -> name = value;
      case "id" -> id = value;
      default -> {}
    }
  }

  @Override
  public void onError(Throwable error) {}

  @Override
  public void onComplete() {}

  @Override
  public void close() {
    subscription.thenAccept(Flow.Subscription::cancel);
  }
}
