package dev.catbird.job;

import dev.catbird.error.internal.Require;
import dev.catbird.error.internal.Settings;
import java.time.Instant;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Says which jobs to list, count or change: those that meet all of its conditions. An immutable
 * value; each {@code with…} returns a changed copy.
 *
 * <p>A job's time is when it ended or, until then, when it is due. Lists are in that order.
 */
public final class JobFilter {
  private final Options options;

  private static final class Options extends Settings<Options> {
    Set<JobState> states = Set.of(JobState.values());
    @Nullable String queue;
    @Nullable String type;
    @Nullable String key;
    OptionalLong id = OptionalLong.empty();
    OptionalLong workflow = OptionalLong.empty();
    @Nullable Instant from;
    @Nullable Instant until;
    boolean newestFirst;

    @Override
    public List<?> values() {
      return Arrays.asList(states, queue, type, key, id, workflow, from, until, newestFirst);
    }
  }

  private JobFilter(Options options) {
    this.options = options;
  }

  /** Every job. */
  public static JobFilter all() {
    return new JobFilter(new Options());
  }

  private JobFilter with(Consumer<Options> change) {
    return new JobFilter(options.changed(change));
  }

  /** Jobs in any of these states. */
  public JobFilter withState(JobState state, JobState... others) {
    return with(
        o ->
            o.states =
                Set.copyOf(
                    EnumSet.of(
                        Require.present("The state", state),
                        Require.present("The list of states", others))));
  }

  /** Jobs on the queue of this name. */
  public JobFilter withQueue(String name) {
    return with(o -> o.queue = Require.name("A queue's name", name));
  }

  /** Jobs of the type of this name. */
  public JobFilter withType(String name) {
    return with(o -> o.type = Require.name("A job type's name", name));
  }

  /** Jobs with this ordering or concurrency key, or that hold this deduplication or unique key. */
  public JobFilter withKey(String key) {
    return with(o -> o.key = Require.key("The key", key));
  }

  /** The one job with this id. */
  public JobFilter withId(long id) {
    return with(o -> o.id = OptionalLong.of(id));
  }

  /** The jobs of this workflow. */
  public JobFilter withWorkflow(long id) {
    return with(o -> o.workflow = OptionalLong.of(id));
  }

  /** Jobs whose time is this or later. */
  public JobFilter withTimeFrom(Instant time) {
    return with(o -> o.from = Require.time("The time", time));
  }

  /** Jobs whose time is before this. */
  public JobFilter withTimeBefore(Instant time) {
    return with(o -> o.until = Require.time("The time", time));
  }

  /** Lists the latest first. By default the earliest is first. */
  public JobFilter withNewestFirst() {
    return with(o -> o.newestFirst = true);
  }

  /** Lists the earliest first, which undoes {@link #withNewestFirst}. */
  public JobFilter withOldestFirst() {
    return with(o -> o.newestFirst = false);
  }

  public Set<JobState> states() {
    return options.states;
  }

  public Optional<String> queue() {
    return Optional.ofNullable(options.queue);
  }

  public Optional<String> type() {
    return Optional.ofNullable(options.type);
  }

  public Optional<String> key() {
    return Optional.ofNullable(options.key);
  }

  public OptionalLong id() {
    return options.id;
  }

  public OptionalLong workflow() {
    return options.workflow;
  }

  public Optional<Instant> timeFrom() {
    return Optional.ofNullable(options.from);
  }

  public Optional<Instant> timeBefore() {
    return Optional.ofNullable(options.until);
  }

  public boolean isNewestFirst() {
    return options.newestFirst;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof JobFilter that && options.values().equals(that.options.values());
  }

  @Override
  public int hashCode() {
    return options.values().hashCode();
  }

  /** Leaves the key out, so that it does not reach a log by accident. */
  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(", ").add("Jobs");
    if (options.states.size() < JobState.values().length) {
      text.add("in " + EnumSet.copyOf(options.states));
    }
    queue().ifPresent(name -> text.add("on queue \"" + name + "\""));
    type().ifPresent(name -> text.add("of type \"" + name + "\""));
    key().ifPresent(key -> text.add("with a key"));
    id().ifPresent(id -> text.add("with id " + id));
    workflow().ifPresent(id -> text.add("of workflow " + id));
    timeFrom().ifPresent(time -> text.add("from " + time));
    timeBefore().ifPresent(time -> text.add("before " + time));
    return text.toString();
  }
}
