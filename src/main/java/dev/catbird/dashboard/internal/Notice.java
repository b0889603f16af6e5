package dev.catbird.dashboard.internal;

import dev.catbird.http.Request;
import dev.catbird.http.Response;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Optional;

/** What a page says of the change that led to it. A link can pick one, but not word it. */
public enum Notice {
  RETRIED("Retried %s."),
  MADE_DUE("Made %s due now."),
  CANCELLED("Cancelled %s. A running job ends once its handler has stopped."),
  DELETED("Deleted %s."),
  UNCHANGED("Nothing was changed: that is no longer possible, or has been done already."),
  QUEUE_PAUSED("The queue is paused. Running jobs go on, and no others start."),
  QUEUE_RESUMED("The queue is running again."),
  LIMITS_SET("The limits are in force in every process."),
  LIMITS_RESET("The declared limits are in force again."),
  WORKFLOW_CANCELLED("The workflow is being cancelled."),
  SIGNAL_ACCEPTED("The signal was sent."),
  SIGNAL_REPEATED("The workflow has had this signal already, and keeps the first value."),
  SIGNAL_LATE("The signal came too late, and was not kept."),
  SCHEDULE_PAUSED("The schedule is paused."),
  SCHEDULE_RESUMED("The schedule ticks again."),
  SCHEDULE_RUN("The schedule's job was enqueued. Its next run stays as it was.");

  /** A notice in words. */
  public record Shown(String text, boolean succeeded) {}

  private final String text;

  Notice(String text) {
    this.text = text;
  }

  Response redirect(Link to, boolean changed) {
    return to.with("done", changed ? this : UNCHANGED).redirect();
  }

  Response redirect(Link to, long jobs) {
    return redirect(to.with("count", jobs), jobs > 0);
  }

  static Optional<Shown> of(Request request) {
    long count = request.query("count").filter(Inputs::isNumber).map(Long::valueOf).orElse(0L);
    return Arrays.stream(values())
        .filter(notice -> request.query("done").equals(Optional.of(Text.slug(notice))))
        .findFirst()
        .map(
            notice ->
                new Shown(
                    notice.text.formatted(Text.plural(count, "job")),
                    !EnumSet.of(UNCHANGED, SIGNAL_REPEATED, SIGNAL_LATE).contains(notice)));
  }
}
