package dev.catbird.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.codec.Json;
import dev.catbird.job.Job;
import dev.catbird.job.JobGraph;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.job.Schedule;
import dev.catbird.job.Signal;
import dev.catbird.stream.Cursor;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Subscription;
import dev.catbird.support.Wait;
import dev.catbird.support.WebServer;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PagesTest extends DashboardFixture {
  private static final String MARKUP = "<xmp a=\"b\" c='d'>&/?";

  @Test
  void everyPageOfAnEmptyInstallationSaysSo() {
    serve(Access.FULL);

    assertThat(String.join("", crawl().values()))
        .contains("Nothing needs attention", "No queues yet", "No jobs yet", "No workflows here")
        .contains("No schedules yet", "No subscriptions yet", "No messages yet", "No process is");
  }

  @ParameterizedTest
  @EnumSource
  void everyLinkLeadsSomewhereAndMarkupStaysText(WebServer.Kind kind) {
    JobType<String> type = Queue.named(MARKUP).jobType(MARKUP, String.class).withMaxAttempts(1);
    Job<String> job = running(type.job(MARKUP).withOrderingKey(MARKUP).withHeader(MARKUP, MARKUP));
    job.reportProgress(0.5, MARKUP);
    catbird().pull(type).fail(job, new IllegalStateException(MARKUP));
    enqueue(type.job(MARKUP).withOrderingKey(MARKUP));
    enqueue(
        QUEUE.jobType("asks", String.class).withSignal(Signal.named(MARKUP, String.class)).job(""));
    catbird().saveSchedule(Schedule.cron(MARKUP, "0 3 * * *", ZoneOffset.UTC, type.job(MARKUP)));
    catbird().publish(NewMessage.of("a.<xmp>", MARKUP).withKey(MARKUP).withHeader(MARKUP, MARKUP));
    Cursor cursor = catbird().cursor(MARKUP);
    cursor.acknowledge(cursor.read(1));
    serve(kind, Dashboard.builder(catbird(), request -> Access.FULL).withTitle(MARKUP).build());

    Map<String, String> pages = crawl();

    assertThat(pages).containsKeys("/jobs/" + job.id(), "/workflows/" + job.id(), "/stream/1");
    pages.keySet().removeIf(path -> path.startsWith("/assets") || path.endsWith("/payload"));
    assertThat(pages)
        .allSatisfy(
            (path, html) ->
                assertThat(html)
                    .as(path)
                    .contains("&lt;xmp")
                    .doesNotContain("<xmp", " style=", "<style", "<script>")
                    .doesNotContainPattern("<[^>]* a=\"b\""));
  }

  @Test
  void badParametersAreNamed() {
    enqueue("a");
    serve(Access.FULL);

    Map.ofEntries(
            Map.entry("/jobs?state=sleeping", "one of waiting, scheduled"),
            Map.entry("/jobs?from=yesterday", "a time in UTC"),
            Map.entry("/jobs?from=%2B99999-01-01T00:00", "The time"),
            Map.entry("/jobs?workflow=-1", "a whole number"),
            Map.entry("/jobs?after=999999999999999999_1", "not a key"),
            Map.entry("/jobs?key=%00", "The key"),
            Map.entry("/jobs/99999999999999999999", "a whole number"),
            Map.entry("/jobs/*", "a whole number"),
            Map.entry("/jobs/confirm?action=cancel", "Select from 1"),
            Map.entry("/?range=year", "one of five-minutes"),
            Map.entry("/queue", "must be given"),
            Map.entry("/workflows?after=x", "not a key"),
            Map.entry("/stream?pattern=a.%23.b", "attern"))
        .forEach(
            (path, cause) -> {
              HttpResponse<String> response = get(path);
              assertThat(response.statusCode()).as(path).isEqualTo(400);
              assertThat(response.body()).contains(cause);
            });
    for (String path :
        List.of("/jobs/99", "/workflows/99", "/stream/0", "/stream/9", "/queue?name=x", "/x")) {
      assertThat(get(path).statusCode()).as(path).isEqualTo(404);
    }
  }

  @Test
  void aJobShowsItsContentAndEachAttemptsError() {
    catbird().pull(TEXT).fail(running(TEXT.job("the payload")), new IOException("first try"));
    catbird().pull(TEXT).fail(claim(TEXT, 1).get(0), new IOException("second try"));
    Job<String> job = claim(TEXT, 1).get(0);
    job.setOutput(TEXT.output(String.class), "the output");
    catbird().pull(TEXT).complete(job);
    serve(Access.FULL);

    assertThat(page("/jobs/" + job.id()))
        .containsSubsequence(
            "Completed", "second try", "Attempt 2", "first try", "the payload", "the output");
    assertThat(page("/jobs/" + job.id() + "/output")).isEqualTo("\"the output\"");
  }

  @Test
  void searchFindsAnIdOrAnyKey() {
    long plain = enqueue("plain");
    long keyed = enqueue(TEXT.job("keyed").withDeduplicationKey("order 7"));
    long namesake = enqueue(TEXT.job("namesake").withOrderingKey("" + keyed));
    serve(Access.FULL);

    assertThat(target(get("/search?q=%23" + plain))).isEqualTo("/jobs/" + plain);
    assertThat(listed(target(get("/search?q=order+7")))).containsExactly(keyed);
    assertThat(listed(target(get("/search?q=" + keyed)))).containsExactly(namesake);
    assertThat(page("/jobs?key=" + keyed)).contains("also a job with this id");
  }

  @Test
  void aTypeThatABacklogMayHideCanBeSearchedForInFull() {
    enqueueMany(OTHER, 10_001);
    long deep = enqueue("deep");
    serve(Access.FULL);

    assertThat(page("/jobs?state=ready&type=text")).contains("Search the whole backlog");
    assertThat(listed("/jobs?state=ready&type=text&deep=1")).containsExactly(deep);
    assertThat(page("/jobs/confirm?type=text&action=cancel&all=1"))
        .contains("Cancel all matching jobs?");
    String next =
        matches("rel=\"next\" href=\"" + MOUNT + "([^\"]*)", page("/jobs?state=ready")).get(0);
    assertThat(listed(next.replace("&amp;", "&"))).hasSize(50).startsWith(51L);
  }

  @Test
  void theOverviewNamesWhatNeedsAttention() {
    failed(TEXT.job("broken"));
    enqueue(Queue.named("orphan").jobType("left", String.class).job("a").withDueAt(Instant.EPOCH));
    catbird().publish("a", 1);
    db.logs();
    db.start(
        catbird()
            .runtime()
            .consume(
                Subscription.fromOldest("ledger", "#"),
                messages -> {
                  throw new IOException("no account");
                }));
    Wait.until(() -> catbird().cursors().stream().anyMatch(cursor -> cursor.failures() > 0));
    serve(Access.FULL);

    assertThat(page("/"))
        .contains("had 1 job fail", "has 1 job ready, and no process serves it")
        .contains("and is 1 message behind");
    assertThat(page("/subscriptions")).contains("Failing", "no account");
    assertThat(page("/processes")).contains("Alive", "ledger");
  }

  @Test
  void olderFailuresStillNeedAttentionAndEveryAlertCanBeSeen() {
    IntStream.range(0, 9)
        .forEach(i -> failed(Queue.named("q" + i).jobType("t" + i, String.class).job("a")));
    db.advanceClock(Duration.ofMinutes(5));
    serve(Access.READ_ONLY);
    String alert = "(has 1 failed job to retry or cancel)";

    assertThat(matches(alert, page("/"))).hasSize(8);
    assertThat(page("/")).contains("alerts=all\">and 1 more");
    assertThat(matches(alert, page("/?alerts=all"))).hasSize(9);
  }

  @Test
  void chartsAreFilledInBehindThePage() {
    failed(TEXT.job("broken"));
    catbird().pull(OTHER).fail(running(OTHER.job("again")), new IOException("once"));
    for (int group = 0; group < 4; group++) {
      enqueueMany(TEXT, 1000);
      catbird().pull(TEXT).completeAll(claim(TEXT, 1000));
    }
    db.advanceClock(Duration.ofHours(2));
    completed(TEXT.job("recent"));
    db.advanceClock(Duration.ofMinutes(1));
    serve(Access.FULL);

    assertThat(page("/?range=hour"))
        .contains("<b>1</b> completed", "No failures in the last 1h", "dropped on completion");
    Wait.untilAsserted(
        () ->
            assertThat(page("/queue?name=main&range=day"))
                .contains("<b>4,001</b> completed", "<b>1</b> failed", "<b>1</b> retried")
                .doesNotContain("still counting"));
  }

  @Test
  void aWorkflowIsDrawnWithWhatItWaitsFor() {
    long id =
        catbird()
            .enqueueGraph(
                JobGraph.builder()
                    .add("a", TEXT.job("a"))
                    .add("b", OTHER.job("b"), "a")
                    .add("c", REVIEW.job("c"), "a", "b")
                    .build())
            .id();
    serve(Access.FULL);

    String html = page("/workflows/" + id);

    assertThat(boxes(html)).containsExactly("text", "other", "review");
    assertThat(matches("class=\"(edge [^\"]*)", html))
        .hasSize(2)
        .containsOnly("edge pending arrow");
    assertThat(html).contains("waits for 2 jobs and signal approval");
    assertThat(target(get("/workflows/" + (id + 1)))).isEqualTo("/workflows/" + id);
  }

  @Test
  void hugeWorkflowsAndPayloadsGiveSmallPages() {
    long small = catbird().enqueueGraph(fanOut(20)).id();
    long huge = catbird().enqueueGraph(fanOut(3000)).id();
    String payload = "x".repeat(2_000_000);
    long heavy = enqueue(payload);
    long nested = enqueue(RAW.job(Json.of("[".repeat(999) + "]".repeat(999))));
    catbird().publish("heavy", payload);
    serve(Access.FULL);

    for (long id : List.of(small, huge)) {
      String html = page("/workflows/" + id);
      assertThat(boxes(html)).containsExactly("text", "other", "raw");
      assertThat(matches("class=\"(edge) ", html)).hasSize(2);
    }
    for (String path :
        List.of(
            "/workflows/" + huge,
            "/jobs/" + (huge + 3001),
            "/jobs/" + heavy,
            "/jobs/" + nested,
            "/stream",
            "/stream/1")) {
      assertThat(page(path).length()).as(path).isLessThan(50_000);
    }
    assertThat(page("/jobs/" + heavy + "/payload")).hasSize(payload.length() + 2);
  }

  @Test
  void pagingBackThroughTheStreamMissesNoMatch() {
    Random random = new Random(7);
    // Dense stretches between sparse ones make the search both shrink and grow its steps.
    List<String> topics =
        IntStream.range(0, 3000)
            .mapToObj(i -> random.nextInt(i / 300 % 4 == 0 ? 1 : 200) == 0 ? "a.x" : "b.x")
            .toList();
    catbird().publishAll(topics.stream().map(topic -> NewMessage.of(topic, 1)).toList());
    serve(Access.FULL);

    List<Integer> seen = new ArrayList<>();
    for (List<String> after = List.of(""); !after.isEmpty(); ) {
      String html = page("/stream?pattern=a.*&after=" + after.get(0));
      matches("/stream/(\\d+)\"", html).forEach(position -> seen.add(0, Integer.valueOf(position)));
      after = matches("rel=\"next\" href=\"[^\"]*after=(\\d+)", html);
    }

    assertThat(seen)
        .isEqualTo(
            IntStream.rangeClosed(1, 3000)
                .filter(i -> topics.get(i - 1).equals("a.x"))
                .boxed()
                .toList());
  }

  @Test
  void aDatabaseThatCannotBeUsedIsExplained() {
    var pool = db.newPool(settings -> {});
    serve(Dashboard.create(db.newCatbird(pool), request -> Access.FULL));
    assertThat(get("/").body()).contains("Database unavailable", "migrate");

    catbird();
    page("/");
    db.logs();
    pool.close();
    assertThat(get("/jobs").statusCode()).isEqualTo(503);
    assertThat(post("/jobs/change", "action=retry&all=1", "Sec-Fetch-Site", "same-origin").body())
        .contains("may have been made, whole or in part");
  }

  private List<Long> listed(String path) {
    return matches("name=\"id\" value=\"(\\d+)", page(path)).stream().map(Long::valueOf).toList();
  }

  private static List<String> boxes(String html) {
    return matches("class=\"type\"[^>]*>([^<]*)", html);
  }
}
