package dev.catbird.schedules;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.error.NotFoundException;
import dev.catbird.job.Schedule;
import dev.catbird.job.Schedule.Missed;
import dev.catbird.job.Schedule.Overlap;
import dev.catbird.job.ScheduleStatus;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Schedules that are made and changed at run time. */
class ManagedScheduleTest extends ScheduleFixture {
  @Test
  void aSavedScheduleIsListedTickedByAnyRuntimeAndRemoved() {
    start();
    ZoneId zone = ZoneId.of("Africa/Abidjan");
    catbird().saveSchedule(HOURLY);
    catbird()
        .saveSchedule(
            Schedule.cron("daily", "@daily", zone, REPORT.job("daily"))
                .withMissed(Missed.RUN_ALL)
                .withOverlap(Overlap.SKIP));
    assertThat(catbird().schedules())
        .extracting(ScheduleStatus::nextAt)
        .containsExactly(hour(24), hour(1));
    assertThat(stored("daily").schedule())
        .extracting(Schedule::cron, Schedule::zone, Schedule::missed, Schedule::overlap)
        .containsExactly(Optional.of("@daily"), Optional.of(zone), Missed.RUN_ALL, Overlap.SKIP);

    assertThat(catbird().deleteSchedule("hourly")).isTrue();
    assertThat(catbird().deleteSchedule("hourly")).isFalse();
    moveTo(hour(24));
    awaitNextAt("daily", hour(48));
    assertThat(ticks("daily")).containsExactly(hour(24));
    assertThat(ticks("hourly")).isEmpty();
  }

  @Test
  void aChangeKeepsThePendingTickUnlessTheTimingChanges() {
    catbird().saveSchedule(HOURLY);
    moveTo(hour(2));

    catbird().saveSchedule(stored("hourly").schedule().withOverlap(Overlap.SKIP));
    assertThat(stored("hourly").nextAt()).isEqualTo(hour(1));
    assertThat(stored("hourly").schedule().overlap()).isEqualTo(Overlap.SKIP);
    catbird().saveSchedule(Schedule.every("hourly", ofHours(6), stored("hourly").schedule().job()));
    assertThat(stored("hourly").nextAt()).isEqualTo(hour(6));

    moveTo(hour(6));
    start();
    awaitNextAt("hourly", hour(12));
    assertThat(ticks("hourly")).containsExactly(hour(6));
  }

  @Test
  void theTicksOfAPauseAreNotMadeUp() {
    catbird().saveSchedule(HOURLY);
    catbird().saveSchedule(hourly("paused").withMissed(Missed.RUN_ALL));
    assertThat(catbird().pauseSchedule("paused")).isTrue();
    assertThat(catbird().pauseSchedule("paused")).isFalse();
    moveTo(hour(3));
    start();
    awaitNextAt("hourly", hour(4));

    assertThat(catbird().resumeSchedule("paused")).isTrue();
    assertThat(catbird().resumeSchedule("paused")).isFalse();
    moveTo(hour(4));
    awaitNextAt("paused", hour(5));
    assertThat(ticks("paused")).containsExactly(hour(4));
  }

  @Test
  void runningNowWorksWhilePausedAndLeavesTheNextTick() {
    start(HOURLY);
    catbird().pauseSchedule("hourly");
    Instant before = db.now();
    long id = catbird().runScheduleNow("hourly").id();

    assertThat(ticks("hourly").get(0)).isBetween(before, db.now());
    assertThat(stored("hourly").lastJob()).hasValue(id);
    assertThat(stored("hourly").nextAt()).isEqualTo(hour(1));
  }

  @Test
  void changesFollowTheirTransactionWhichAnUnknownNameDoesNotAbort() throws SQLException {
    Connection tx = db.begin();
    catbird().on(tx).saveSchedule(hourly("undone"));
    catbird().on(tx).runScheduleNow("undone");
    tx.rollback();
    assertThatThrownBy(() -> catbird().on(tx).pauseSchedule("undone"))
        .isInstanceOf(NotFoundException.class)
        .hasMessageContaining("\"undone\"");
    assertThatThrownBy(() -> catbird().on(tx).runScheduleNow("undone"))
        .isInstanceOf(NotFoundException.class);
    catbird().on(tx).saveSchedule(HOURLY);
    tx.commit();

    assertThat(catbird().schedules()).map(ScheduleStatus::name).containsExactly("hourly");
    assertThat(rows("cb_jobs")).isZero();
  }

  @Test
  void aChangeInAnOpenTransactionHoldsUpNoOtherSchedule() throws SQLException {
    catbird().saveSchedule(HOURLY);
    catbird().saveSchedule(hourly("edited"));
    Connection tx = db.begin();
    catbird().on(tx).pauseSchedule("edited");
    moveTo(hour(1));
    start();
    awaitNextAt("hourly", hour(2));

    tx.rollback();
    awaitNextAt("edited", hour(2));
    assertThat(ticks("edited")).containsExactly(hour(1));
  }
}
