package dev.catbird.micrometer;

import dev.catbird.job.JobType;
import io.micrometer.core.instrument.Tags;
import java.util.function.Function;

/** What a job type's meters are tagged with, as a key that is cheap to make for every job. */
record TypeTags(String queue, String type) {
  static TypeTags of(JobType<?> type) {
    return new TypeTags(type.queue().name(), type.name());
  }

  static <M> Bounded<TypeTags, M> meters(Function<Tags, M> register) {
    return new Bounded<>(
        new TypeTags(Bounded.OTHER, Bounded.OTHER),
        key -> register.apply(Tags.of("queue", key.queue, "type", key.type)));
  }
}
