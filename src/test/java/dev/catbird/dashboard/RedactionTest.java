package dev.catbird.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.codec.Json;
import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.Job;
import dev.catbird.stream.NewMessage;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RedactionTest extends DashboardFixture {
  private static final String SECRET = "hunter2";
  private static final Json CONTENT =
      Json.of("{\"user\": {\"newPassword\": [\"hunter2\"], \"name\": \"visible\"}, \"n\": 1.10}");

  private long id;

  @BeforeEach
  void storeSecrets() {
    Job<Json> job = running(RAW.job(CONTENT).withHeader("X-Password", SECRET));
    job.setOutput(RAW.output(Json.class), CONTENT);
    catbird().pull(RAW).complete(job);
    catbird().publish(NewMessage.of("a", CONTENT).withHeader("password", SECRET));
    id = job.id();
  }

  @Test
  void fieldsAreHiddenOnEveryPageAndDownload() {
    serve(Access.FULL);
    List<String> showing =
        crawl().entrySet().stream()
            .filter(page -> page.getValue().contains(SECRET))
            .map(Map.Entry::getKey)
            .toList();
    assertThat(showing)
        .contains("/stream", "/stream/1", "/stream/1/payload")
        .contains("/jobs/" + id, "/jobs/" + id + "/payload", "/jobs/" + id + "/output");

    serveWith(Redactor.fields("PASSWORD"));

    assertThat(showing)
        .allSatisfy(
            path ->
                assertThat(page(path))
                    .contains("[redacted]", "visible", "1.10")
                    .doesNotContain(SECRET));
  }

  @Test
  void aFieldIsHiddenInJsonThatIsHeldAsAString() {
    long quoted = enqueue(TEXT.job(CONTENT.text()));
    long prose = enqueue(TEXT.job("Reset your password"));
    serveWith(Redactor.fields("password"));

    assertThat(page("/jobs/" + quoted + "/payload")).isEqualTo("\"[redacted]\"");
    assertThat(page("/jobs/" + prose + "/payload")).contains("Reset your password");
  }

  @Test
  void wholeValuesAreHiddenAndCannotBeDownloaded() {
    serveWith(Redactor.payloads());

    assertThat(String.join("", crawl().values())).doesNotContain(SECRET).contains("Redacted");
    for (String path :
        List.of("/jobs/" + id + "/payload", "/jobs/" + id + "/output", "/stream/1/payload")) {
      assertThat(get(path).statusCode()).as(path).isEqualTo(403);
    }
  }

  @Test
  void errorsAndProgressCanBeHiddenToo() {
    Job<String> job = running(TEXT.job("a"));
    job.reportProgress(0.5, SECRET);
    catbird().pull(TEXT).fail(job, new PermanentFailureException(SECRET));
    serveWith(content -> Optional.empty());

    assertThat(String.join("", crawl().values())).doesNotContain(SECRET);
  }

  @Test
  void aRedactorThatFailsShowsNothing() {
    db.logs();
    serveWith(
        content -> {
          throw new IllegalArgumentException(content.value().text());
        });

    HttpResponse<String> response = get("/jobs/" + id);

    assertThat(response.statusCode()).isEqualTo(500);
    assertThat(response.body()).doesNotContain(SECRET);
  }

  private void serveWith(Redactor redactor) {
    serve(Dashboard.builder(catbird(), request -> Access.FULL).withRedactor(redactor).build());
  }
}
