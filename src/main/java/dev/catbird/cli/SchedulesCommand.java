package dev.catbird.cli;

import dev.catbird.error.CatbirdException;
import dev.catbird.job.Schedule;
import dev.catbird.job.ScheduleStatus;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(description = "List the schedules, or pause, resume, run or delete one.")
final class SchedulesCommand extends OperatorCommand implements Runnable {
  SchedulesCommand(Host host) {
    super(host);
  }

  @Override
  public void run() {
    Table<ScheduleStatus> table =
        new Table<ScheduleStatus>()
            .column("SCHEDULE", ScheduleStatus::name)
            .column("TIMING", SchedulesCommand::timing)
            .column("JOB TYPE", SchedulesCommand::jobType)
            .column("NEXT", ScheduleStatus::nextAt)
            .column("PAUSED", ScheduleStatus::isPaused)
            .column("LAST JOB", ScheduleStatus::lastJob);
    connect(
        catbird -> results.list("schedules", catbird.schedules(), table, SchedulesCommand::fields));
  }

  @Command(description = "Stop a schedule's ticks.")
  void pause(@Parameters(paramLabel = "SCHEDULE", description = "Its name.") String name) {
    connect(catbird -> results.changed("Schedule", name, "paused", catbird.pauseSchedule(name)));
  }

  @Command(description = "Let a schedule tick again.")
  void resume(@Parameters(paramLabel = "SCHEDULE", description = "Its name.") String name) {
    connect(catbird -> results.changed("Schedule", name, "active", catbird.resumeSchedule(name)));
  }

  @Command(name = "run", description = "Enqueue a schedule's job now. Its next tick stays.")
  void runNow(@Parameters(paramLabel = "SCHEDULE", description = "Its name.") String name) {
    connect(catbird -> EnqueueCommand.report(results, catbird.runScheduleNow(name)));
  }

  @Command(description = "Delete a schedule. One declared in code returns with its runtime.")
  void delete(
      @Parameters(paramLabel = "SCHEDULE", description = "Its name.") String name,
      @Mixin Confirmation confirmation) {
    connect(
        catbird -> {
          if (catbird.schedules().stream().noneMatch(schedule -> schedule.name().equals(name))) {
            throw new Failure(
                Exit.NOT_FOUND,
                "There is no schedule \"" + name + "\". \"catbird schedules\" lists them.");
          }
          confirmation.require(host, "delete schedule \"" + name + "\" from " + place());
          results.changed("Schedule", name, "deleted", catbird.deleteSchedule(name));
        });
  }

  private static Fields fields(ScheduleStatus status) {
    return new Fields()
        .with("name", status.name())
        .with("timing", timing(status))
        .with("job_type", jobType(status))
        .with("next_at", status.nextAt())
        .with("paused", status.isPaused())
        .with("declared", status.isDeclared())
        .with("last_job", status.lastJob());
  }

  private static Optional<String> timing(ScheduleStatus status) {
    return readable(status)
        .flatMap(
            schedule ->
                schedule
                    .interval()
                    .map(interval -> "every " + Times.format(interval))
                    .or(
                        () ->
                            schedule.cron().map(cron -> cron + " " + Table.cell(schedule.zone()))));
  }

  private static Optional<String> jobType(ScheduleStatus status) {
    return readable(status).map(schedule -> schedule.job().type().name());
  }

  // One in a zone that this JVM does not know must not hide the others.
  private static Optional<Schedule> readable(ScheduleStatus status) {
    try {
      return Optional.of(status.schedule());
    } catch (CatbirdException e) {
      return Optional.empty();
    }
  }
}
