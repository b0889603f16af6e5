package dev.catbird.relay;

import dev.catbird.job.JobType;
import dev.catbird.job.Queue;

/** The queues of one source: {@code relay:<source>:<publisher>}, each with a type of that name. */
record QueueNames(String source) {
  static final String PREFIX = "relay:";

  String of(String publisher) {
    return PREFIX + source + ":" + publisher;
  }

  Queue queue(String publisher) {
    return Queue.named(of(publisher));
  }

  boolean includes(String queue) {
    return queue.equals(of(publisherOf(queue)));
  }

  static String publisherOf(String queue) {
    return queue.substring(queue.lastIndexOf(':') + 1);
  }

  /** The payload is one or more of {@link StoredEvent}, all of one aggregate. */
  static JobType<String[][]> jobType(Queue queue) {
    return queue.jobType(queue.name(), String[][].class);
  }
}
