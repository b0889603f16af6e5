package dev.catbird.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CdcAndGrafanaTest {
  private static final Pattern SELECTOR = Pattern.compile("\\b((?:catbird|jvm)_\\w+)(\\{[^}]*})?");
  private static final Pattern MATCHER = Pattern.compile("(\\w+)=(~?)\"([^\"]*)\"");

  @Test
  void relayMovesToCdcAndServesWhatGrafanaAsksFor(@TempDir Path folder) throws Exception {
    try (QuickStart start = new QuickStart();
        Hook hook = new Hook()) {
      Shell shell = new Shell();
      shell.environment.putAll(start.environment());
      Path file = Files.writeString(folder.resolve("config.yaml"), QuickStart.yaml(hook.url()));
      shell.run("setup", "--config=" + file, "--cdc").ok();
      int port = Shell.freePort();
      Files.writeString(
          file,
          Files.readString(file)
              .replace("type: polling", "type: cdc")
              .replace("poll_interval: 500ms", "slot_name: outbox_slot")
              .replace("batch_size: 100", "publication: outbox_pub")
              .replace("metrics_port: 0", "metrics_port: " + port));
      hook.refused = "/events";

      try (Shell.Running relay = shell.start("run", "--config=" + file)) {
        List<String> queries =
            new ObjectMapper()
                .readTree(Path.of("deploy/grafana/dashboards/relay.json").toFile())
                .findValuesAsText("expr");
        assertThat(queries)
            .hasSizeGreaterThan(10)
            .allMatch(query -> SELECTOR.matcher(query).find());
        Wait.until(() -> relay.result().isDone() || isListening(port));
        assertThat(relay.result()).isNotDone();
        Wait.untilAsserted(
            () -> {
              // Each time, since only a row that is written once the slot is there is replicated.
              start.insert();
              String scrape = Hook.get("http://127.0.0.1:" + port + "/metrics").body();
              assertThat(queries).filteredOn(query -> !selectsSomething(query, scrape)).isEmpty();
            });
        assertThat(Hook.get("http://127.0.0.1:" + port + "/health").statusCode()).isEqualTo(200);

        start.close();
        Wait.until(() -> Hook.get("http://127.0.0.1:" + port + "/health").statusCode() == 503);
      }
    }
  }

  private static boolean isListening(int port) throws InterruptedException {
    try {
      return Hook.get("http://127.0.0.1:" + port + "/health").statusCode() == 200;
    } catch (IOException e) {
      return false;
    }
  }

  private static boolean selectsSomething(String query, String scrape) {
    return SELECTOR
        .matcher(query)
        .results()
        .allMatch(
            selector ->
                scrape
                    .lines()
                    .filter(line -> line.matches(selector.group(1) + "[{ ].*"))
                    .anyMatch(line -> hasLabels(line, Objects.toString(selector.group(2), ""))));
  }

  private static boolean hasLabels(String line, String matchers) {
    return MATCHER
        .matcher(matchers)
        .results()
        .allMatch(
            label -> line.matches(".*[{,]%s=\"(%s)\".*".formatted(label.group(1), label.group(3))));
  }
}
