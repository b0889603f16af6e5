package dev.catbird.internal.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Payloads;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;

/** Runs one attempt's steps, or replays those that an earlier attempt stored. */
final class DurableSteps {
  private static final byte[] NULL = "null".getBytes(UTF_8);

  private final JobView<?> job;
  private final Set<String> done = ConcurrentHashMap.newKeySet();

  DurableSteps(JobView<?> job) {
    this.job = job;
  }

  <R> R run(String name, Type type, Callable<R> work) throws Exception {
    String owner = "Step \"" + Require.name("A step's name", name) + "\"";
    if (job.isTransactional()) {
      throw new IllegalStateException(
          owner
              + " is in a transactional handler, whose rollback would undo the step's writes while it counted as done. Use handle.");
    }
    if (done.contains(name)) {
      throw new IllegalStateException(
          owner + " has run in this attempt already. Give each step its own name.");
    }
    Payloads payloads = job.installation.payloads();
    Optional<byte[]> stored = job.mayHaveRunBefore() ? job.storedStep(name) : Optional.empty();
    if (stored.isPresent()) {
      done.add(name);
      // A step may answer with null, which is what Void decodes to.
      return payloads.decode(
          owner, stored.get(), Arrays.equals(stored.get(), NULL) ? Void.class : type);
    }
    R result = work.call();
    byte[] json = payloads.encode(owner, result, type);
    if (!job.storeStep(name, json)) {
      throw job.claimLost();
    }
    done.add(name);
    return result;
  }
}
