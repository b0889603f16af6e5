package dev.catbird.internal.client;

import dev.catbird.internal.store.Body;
import dev.catbird.job.JobContent;

/** A job's body as it was read. */
public final class StoredContent extends StoredBody implements JobContent {
  private final long job;

  public StoredContent(long job, Body body, Payloads payloads) {
    super(body, payloads);
    this.job = job;
  }

  @Override
  public String toString() {
    return "The content of job " + job;
  }
}
