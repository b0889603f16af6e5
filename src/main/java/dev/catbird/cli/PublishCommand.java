package dev.catbird.cli;

import dev.catbird.codec.Json;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Published;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Publish a message on the stream.")
final class PublishCommand extends OperatorCommand implements Runnable {
  @Parameters(index = "0", paramLabel = "TOPIC", description = "Such as order.42.created.")
  private String topic = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "JSON",
      description = "The message's payload. Default: null.")
  private @Nullable String json;

  @Mixin private PayloadOptions payload = new PayloadOptions();

  @Option(names = "--key", paramLabel = "KEY", description = "The key that orders it.")
  private @Nullable String key;

  @Option(
      names = "--deduplication-key",
      paramLabel = "KEY",
      description = "Add nothing if a kept message of this topic has this key.")
  private @Nullable String deduplicationKey;

  @Option(names = "--header", paramLabel = "NAME=VALUE", description = "A header; may be repeated.")
  private Map<String, String> headers = new LinkedHashMap<>();

  PublishCommand(Host host) {
    super(host);
  }

  @Override
  public void run() {
    NewMessage message = message();
    connect(
        catbird -> {
          Published published = catbird.publish(message);
          results.print(
              published.duplicate()
                  ? "Message " + published.id() + " holds that key, so nothing was added."
                  : "Published message " + published.id() + ".",
              new Fields().with("id", published.id()).with("duplicate", published.duplicate()));
        });
  }

  private NewMessage message() {
    NewMessage message =
        NewMessage.of(topic, payload.read(host, json).orElse(Json.of("null"))).withHeaders(headers);
    message = key == null ? message : message.withKey(key);
    return deduplicationKey == null ? message : message.withDeduplicationKey(deduplicationKey);
  }
}
