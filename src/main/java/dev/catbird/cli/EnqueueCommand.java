package dev.catbird.cli;

import dev.catbird.Catbird;
import dev.catbird.codec.Json;
import dev.catbird.error.NotFoundException;
import dev.catbird.job.Enqueued;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Enqueue a job.")
final class EnqueueCommand extends OperatorCommand implements Runnable {
  @Parameters(index = "0", paramLabel = "TYPE", description = "The job type's name.")
  private String type = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "JSON",
      description = "The payload. Default: null.")
  private @Nullable String json;

  @Mixin private PayloadOptions payload = new PayloadOptions();

  @Option(
      names = "--queue",
      paramLabel = "NAME",
      description = "The queue, for a type that no runtime has declared yet.")
  private @Nullable String queue;

  @Option(names = "--delay", paramLabel = "DURATION", description = "Make it due after this long.")
  private @Nullable Duration delay;

  @Option(names = "--at", paramLabel = "TIME", description = "Make it due at this time.")
  private @Nullable String at;

  @Option(names = "--time-to-live", paramLabel = "DURATION", description = "Let it expire.")
  private @Nullable Duration timeToLive;

  @Option(names = "--priority", paramLabel = "N", description = "Higher runs first. Default: 0.")
  private int priority;

  @Option(names = "--max-attempts", paramLabel = "N", description = "Instead of its type's.")
  private @Nullable Integer maxAttempts;

  @Option(
      names = "--deduplication-key",
      paramLabel = "KEY",
      description = "Add nothing if a kept job of its type has this key.")
  private @Nullable String deduplicationKey;

  @Option(
      names = "--unique-key",
      paramLabel = "KEY",
      description = "Add nothing if a job with this key has yet to start.")
  private @Nullable String uniqueKey;

  @Option(
      names = "--ordering-key",
      paramLabel = "KEY",
      description = "Run it after the earlier jobs with this key.")
  private @Nullable String orderingKey;

  @Option(
      names = "--concurrency-key",
      paramLabel = "KEY",
      description = "Count it against this key's limit.")
  private @Nullable String concurrencyKey;

  @Option(names = "--header", paramLabel = "NAME=VALUE", description = "A header; may be repeated.")
  private Map<String, String> headers = new LinkedHashMap<>();

  @Option(
      names = "--wait",
      paramLabel = "DURATION",
      description = "Wait up to this long for it to end, and show it.")
  private @Nullable Duration wait;

  EnqueueCommand(Host host) {
    super(host);
  }

  @Override
  public void run() {
    if (delay != null && at != null) {
      throw new Failure(Exit.USAGE, "Give --delay or --at, not both.");
    }
    Json value = payload.read(host, json).orElse(Json.of("null"));
    connect(
        catbird -> {
          Enqueued job = catbird.enqueue(withOptions(jobType(catbird).job(value)));
          if (wait != null) {
            await(catbird, job.id(), wait);
          } else {
            report(results, job);
          }
        });
  }

  static void report(Results results, Enqueued job) {
    results.print(
        job.duplicate()
            ? "Job " + job.id() + " holds that key, so nothing was added."
            : "Enqueued job " + job.id() + ".",
        new Fields().with("id", job.id()).with("duplicate", job.duplicate()));
  }

  // The declaration comes first even if a queue is named, since it may ask for a signal.
  private JobType<Json> jobType(Catbird catbird) {
    try {
      JobType<Json> declared = catbird.jobType(type);
      if (queue != null && !queue.equals(declared.queue().name())) {
        throw new Failure(
            Exit.USAGE,
            "Job type \"%s\" belongs to queue \"%s\". Leave out --queue."
                .formatted(type, declared.queue().name()));
      }
      return declared;
    } catch (NotFoundException e) {
      if (queue == null) {
        throw new Failure(
            Exit.NOT_FOUND,
            "No runtime has declared a job type \"%s\". Check the name, or add --queue."
                .formatted(type));
      }
      return Queue.named(queue).jobType(type, Json.class);
    }
  }

  private NewJob<Json> withOptions(NewJob<Json> plain) {
    NewJob<Json> job = plain.withPriority(priority).withHeaders(headers);
    job = delay == null ? job : job.withDelay(delay);
    job = at == null ? job : job.withDueAt(Times.exactInstant(at, ", or use --delay"));
    job = timeToLive == null ? job : job.withTimeToLive(timeToLive);
    job = maxAttempts == null ? job : job.withMaxAttempts(maxAttempts);
    job = deduplicationKey == null ? job : job.withDeduplicationKey(deduplicationKey);
    job = uniqueKey == null ? job : job.withUniqueKey(uniqueKey);
    job = orderingKey == null ? job : job.withOrderingKey(orderingKey);
    return concurrencyKey == null ? job : job.withConcurrencyKey(concurrencyKey);
  }

  private void await(Catbird catbird, long id, Duration timeout) {
    JobStatus ended =
        Ticker.during(host, () -> "Waiting for job " + id, () -> catbird.awaitJob(id, timeout));
    JobViews.show(results, ended, catbird.jobContent(id));
    if (ended.state() != JobState.COMPLETED) {
      throw new Failure(Exit.FAILED, "Job " + id + " ended as " + ended.state() + ".");
    }
  }
}
