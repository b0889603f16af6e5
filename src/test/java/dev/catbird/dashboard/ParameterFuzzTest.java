package dev.catbird.dashboard;

import static dev.catbird.support.OddInput.oneOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.job.Schedule;
import dev.catbird.support.OddInput;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Takes requests that work, and makes one of their values odd. */
class ParameterFuzzTest extends DashboardFixture {
  private static final int TRIES = 400;
  private static final Pattern VALUE = Pattern.compile("(?<==)[^&]*|(?<=/)\\d+");
  private static final String FILTER =
      "state=failed&queue=main&type=text&key=k&workflow=1&from=2020-01-01T00:00&until=2999-01-01T00:00&order=newest";
  private static final List<String> REQUESTS =
      List.of(
          "GET /?range=hour&done=retry&count=1",
          "GET /queue?name=main&range=hour",
          "GET /search?q=1",
          "GET /jobs?after=1_1&deep=1&" + FILTER,
          "GET /jobs/confirm?action=retry&all=1&" + FILTER,
          "GET /jobs/confirm?action=cancel&id=2",
          "GET /jobs/1?",
          "GET /jobs/1/payload?",
          "GET /workflows?show=all&after=1_1",
          "GET /workflows/2?",
          "GET /schedules?name=o&after=a",
          "GET /subscriptions?after=1",
          "GET /stream?pattern=a.b&after=2",
          "GET /stream/3?",
          "POST /queue/pause?name=main",
          "POST /queue/limits?name=main&concurrency=1&per-key=1&rate=1&period=1",
          "POST /jobs/change?action=retry&id=1&single=1",
          "POST /jobs/change?action=cancel&all=1&" + FILTER,
          "POST /workflows/2/signal?name=approval&value=true",
          "POST /schedules/run?schedule=often");

  @Test
  void everyAnswerIsAPageOrARefusal() {
    failed(TEXT.job("x"));
    enqueue(REVIEW.job("x"));
    List.of(1, 2, 3).forEach(n -> catbird().publish("a.b", n));
    catbird().saveSchedule(Schedule.every("often", Duration.ofHours(1), TEXT.job("x")));
    serve(Access.FULL);
    Random random = OddInput.random();
    Map<String, Integer> faults = new TreeMap<>();
    Set<String> answered = new TreeSet<>();

    for (int i = 0; i < TRIES; i++) {
      String valid = REQUESTS.get(i % REQUESTS.size());
      MatchResult value = oneOf(random, VALUE.matcher(valid).results().toList());
      String odd =
          i < REQUESTS.size() ? value.group() : URLEncoder.encode(OddInput.text(random), UTF_8);
      String request = valid.substring(0, value.start()) + odd + valid.substring(value.end());
      HttpResponse<String> response = send(request);
      if (response.statusCode() >= 500) {
        faults.put(request, response.statusCode());
      } else if (response.statusCode() < 400) {
        answered.add(valid);
      }
    }

    assertThat(faults).isEmpty();
    assertThat(answered).containsAll(REQUESTS);
  }

  private HttpResponse<String> send(String request) {
    String[] parts = request.split("[ ?]", 3);
    return parts[0].equals("GET")
        ? get(parts[1] + "?" + parts[2])
        : post(parts[1] + "?" + parts[2], parts[2], "Sec-Fetch-Site", "same-origin");
  }
}
