package dev.catbird.internal.worker;

import dev.catbird.internal.store.Batch;
import dev.catbird.internal.store.Effects;
import dev.catbird.internal.store.JobRow;
import dev.catbird.job.JobRef;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** What one attempt has added to its job, and the rules for that. Its {@link JobView} guards it. */
final class Additions {
  private static final int[] NO_DEPENDENCIES = {};

  private final Effects onCompletion;
  private final Effects onFailure = new Effects(0);

  private record Ref(Additions owner, int index) implements JobRef {}

  Additions(long workflow) {
    this.onCompletion = new Effects(workflow);
  }

  Effects onCompletion() {
    return onCompletion;
  }

  Effects onFailure() {
    return onFailure;
  }

  JobRef enqueue(JobRow row) {
    return append(new Batch.Entry(row, NO_DEPENDENCIES, false));
  }

  JobRef enqueueAfter(JobRow row, JobRef... dependencies) {
    List<Batch.Entry> earlier = onCompletion.jobs();
    int[] after =
        dependencies.length == 0
            ? IntStream.range(0, earlier.size())
                .filter(i -> !earlier.get(i).compensation() && earlier.get(i).joinsWorkflow())
                .toArray()
            : Arrays.stream(dependencies).mapToInt(this::indexOf).distinct().sorted().toArray();
    for (int index : after) {
      JobRow dependency = earlier.get(index).row();
      if (dependency.mayBeDuplicate()) {
        throw new IllegalArgumentException(
            dependency.job()
                + " has a deduplication key or a unique key, so it may stand for a job outside this workflow and cannot be waited for. Drop the key: a handler's jobs are added exactly once without one.");
      }
    }
    return append(new Batch.Entry(row, after, false));
  }

  void enqueueInPlace(JobRow row, long place) {
    append(new Batch.Entry(row, NO_DEPENDENCIES, false, place));
  }

  void compensate(JobRow row) {
    if (row.deduplicationKey() != null
        || row.key() != null
        || row.job().dueAt().isPresent()
        || !row.job().delay().isZero()) {
      throw new IllegalArgumentException(
          "A compensation runs once and in its turn, so it takes no key, delay or due time.");
    }
    append(new Batch.Entry(row, NO_DEPENDENCIES, true));
  }

  void enqueueOnFailure(JobRow row) {
    onFailure.jobs().add(new Batch.Entry(row, NO_DEPENDENCIES, false));
  }

  private JobRef append(Batch.Entry entry) {
    onCompletion.jobs().add(entry);
    return new Ref(this, onCompletion.jobs().size() - 1);
  }

  private int indexOf(JobRef dependency) {
    if (dependency instanceof Ref ref && ref.owner() == this) {
      return ref.index();
    }
    throw new IllegalArgumentException("A job can wait only for jobs that this attempt has added.");
  }
}
