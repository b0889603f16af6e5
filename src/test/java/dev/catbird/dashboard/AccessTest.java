package dev.catbird.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import dev.catbird.examples.Monitoring;
import dev.catbird.job.Schedule;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class AccessTest extends DashboardFixture {
  private static final String PAUSE = "/queue/pause?name=main";

  @Test
  void withoutARuleItDoesNotStart() {
    assertThatNullPointerException()
        .isThrownBy(() -> Dashboard.create(catbird(), null))
        .withMessageContaining("access rule");
  }

  @Test
  void whomTheRuleRefusesOrFailsOnSeesNothing() {
    long id = enqueue("private");
    serve(Dashboard.create(catbird(), Monitoring.byUser(Set.of("operator"))));

    for (String path : List.of("/", "/jobs/" + id + "/payload", "/assets/1/htmx.js", "/nowhere")) {
      assertThat(get(path).statusCode()).as(path).isEqualTo(403);
    }

    db.logs();
    serve(Dashboard.create(catbird(), request -> null));
    assertThat(get("/jobs/" + id).statusCode()).isEqualTo(500);
  }

  @Test
  void readOnlyAccessOffersNoChangeAndMakesNone() {
    failed(TEXT.job("a"));
    enqueue(REVIEW.job("b"));
    catbird().saveSchedule(Schedule.every("often", Duration.ofHours(1), TEXT.job("c")));
    serve(Access.READ_ONLY);

    assertThat(crawl().values())
        .allSatisfy(page -> assertThat(page).doesNotContain("method=\"post\"", "name=\"action\""));
    assertThat(post(PAUSE, "", "Sec-Fetch-Site", "same-origin").statusCode()).isEqualTo(403);
    assertThat(get("/jobs/confirm?action=retry&all=1").statusCode()).isEqualTo(403);
    assertThat(catbird().queueStatus(QUEUE).isPaused()).isFalse();
  }

  @Test
  void aChangeNeedsAPostFromItsOwnPage() {
    enqueue("a");
    serve(Access.FULL);
    String own = server.url("");

    assertThat(get(PAUSE, "Sec-Fetch-Site", "same-origin").statusCode()).isEqualTo(405);
    for (String[] headers :
        new String[][] {
          {},
          {"Sec-Fetch-Site", "cross-site", "Origin", own},
          {"Sec-Fetch-Site", "same-site"},
          {"Origin", "null"},
          {"Origin", own + "0"}
        }) {
      assertThat(post(PAUSE, "", headers).statusCode())
          .as(List.of(headers)::toString)
          .isEqualTo(403);
    }
    assertThat(catbird().queueStatus(QUEUE).isPaused()).isFalse();

    assertThat(post(PAUSE, "", "Origin", own).statusCode()).isEqualTo(303);
    assertThat(catbird().queueStatus(QUEUE).isPaused()).isTrue();
  }

  @Test
  void aTokenIsSwappedForACookie() {
    TokenRule rule = TokenRule.random(Access.FULL);
    serve(Dashboard.create(catbird(), rule));

    HttpResponse<String> signedIn = get("/" + rule.query());
    String cookie = signedIn.headers().firstValue("Set-Cookie").orElseThrow();

    assertThat(target(signedIn)).isEqualTo("/");
    assertThat(cookie).contains("HttpOnly", "SameSite=Lax", "Path=" + MOUNT);
    assertThat(get("/", "Cookie", cookie.split(";")[0]).statusCode()).isEqualTo(200);
    assertThat(get("/", "Cookie", cookie.split(";")[0] + "0").statusCode()).isEqualTo(403);
    assertThat(get("/" + TokenRule.random(Access.FULL).query()).statusCode()).isEqualTo(403);
    assertThat(get("/").statusCode()).isEqualTo(403);
  }

  @Test
  void pagesCarryAStrictPolicyAndAreNotCached() {
    serve(Access.FULL);

    for (String path : List.of("/", "/nowhere")) {
      Map<String, List<String>> headers = get(path).headers().map();
      assertThat(headers.get("Content-Security-Policy").get(0))
          .contains("default-src 'none'", "frame-ancestors 'none'")
          .doesNotContain("unsafe");
      assertThat(headers.get("Cache-Control")).containsExactly("no-store");
    }
  }
}
