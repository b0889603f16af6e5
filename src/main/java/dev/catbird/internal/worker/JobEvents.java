package dev.catbird.internal.worker;

import dev.catbird.codec.Json;
import dev.catbird.internal.client.Payloads;
import dev.catbird.internal.store.Body;
import dev.catbird.internal.store.JobInputs;
import dev.catbird.internal.store.MessageRow;
import dev.catbird.internal.store.Sessions;
import dev.catbird.internal.stream.Publisher;
import dev.catbird.job.JobEvent;
import dev.catbird.job.Progress;
import dev.catbird.stream.NewMessage;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes and writes the messages of a queue that publishes its jobs' events. */
final class JobEvents {
  private JobEvents() {}

  /** The message for an event, if the queue publishes them. */
  static Optional<MessageRow> of(
      JobView<?> job,
      String kind,
      @Nullable Progress progress,
      @Nullable Json output,
      @Nullable String error) {
    if (!job.publishesEvents()) {
      return Optional.empty();
    }
    JobEvent event =
        new JobEvent(
            kind,
            job.id(),
            job.type().queue().name(),
            job.type().name(),
            job.attempt(),
            progress,
            output,
            error);
    return Optional.of(
        new MessageRow(
            NewMessage.of(event.topic()).withKey(Long.toString(job.id())),
            new Body(Payloads.encodeOwn(event), null)));
  }

  /** Publishes that these jobs have started, where their queue asks for it. */
  static void publishStarts(Sessions sessions, List<? extends JobView<?>> jobs) {
    if (!jobs.isEmpty() && jobs.get(0).publishesEvents()) {
      Publisher.write(
          jobs.get(0).installation,
          sessions,
          jobs.stream().flatMap(job -> of(job, "started", null, null, null).stream()).toList());
    }
  }

  /** Stores progress, together with its event. */
  static void writeProgress(JobView<?> job, Sessions sessions, Progress progress) {
    sessions.atomically(
        session -> {
          boolean stored = JobInputs.storeProgress(session, job.claim, progress);
          if (stored) {
            Publisher.write(
                job.installation,
                Sessions.within(session),
                of(job, "progress", progress, null, null).stream().toList());
          }
          return stored;
        });
  }
}
