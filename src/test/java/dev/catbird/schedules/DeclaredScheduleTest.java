package dev.catbird.schedules;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.catbird.RuntimeBuilder;
import dev.catbird.job.Schedule;
import dev.catbird.job.Schedule.Missed;
import org.junit.jupiter.api.Test;

/** Schedules in code, across deploys. */
class DeclaredScheduleTest extends ScheduleFixture {
  @Test
  void aChangedExpressionAppliesToOldProcessesToo() {
    start(Schedule.cron("report", "0 * * * *", UTC, REPORT.job("old")));
    start(Schedule.cron("report", "0 */2 * * *", UTC, REPORT.job("new"))).close();
    assertThat(stored("report").nextAt()).isEqualTo(hour(2));

    moveTo(hour(3));
    awaitNextAt("report", hour(4));
    assertThat(ticks("new")).containsExactly(hour(2));
    assertThat(ticks("old")).isEmpty();
  }

  @Test
  void oneThatIsNoLongerDeclaredStopsStaysListedAndGoesOnIfDeclaredAgain() {
    start(HOURLY, hourly("dropped")).close();
    moveTo(hour(3));
    start(HOURLY);
    awaitNextAt("hourly", hour(4));

    assertThat(ticks("dropped")).isEmpty();
    assertThat(stored("dropped").isDeclared()).isTrue();
    assertThat(stored("dropped").nextAt()).isEqualTo(hour(1));

    start(hourly("dropped"));
    awaitNextAt("dropped", hour(4));
    assertThat(ticks("dropped")).containsExactly(hour(3));
  }

  @Test
  void aRestartKeepsAPauseButUndoesADeletionOrAChange() {
    Schedule[] declared = {hourly("paused"), hourly("deleted"), hourly("changed")};
    start(declared).close();
    catbird().pauseSchedule("paused");
    catbird().deleteSchedule("deleted");
    catbird().saveSchedule(Schedule.every("changed", ofDays(1), REPORT.job("")));
    assertThat(stored("changed").isDeclared()).isFalse();

    start(declared);
    assertThat(stored("paused").isPaused()).isTrue();
    assertThat(stored("deleted").nextAt()).isEqualTo(hour(1));
    assertThat(stored("changed").schedule().interval()).contains(ofHours(1));
    assertThat(stored("changed").isDeclared()).isTrue();
  }

  @Test
  void twoDifferentDeclarationsOfOneNameAreRefused() {
    RuntimeBuilder builder = catbird().runtime().schedule(HOURLY).schedule(hourly("hourly"));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.schedule(HOURLY.withMissed(Missed.SKIP)))
        .withMessageContaining("declared twice");
  }
}
