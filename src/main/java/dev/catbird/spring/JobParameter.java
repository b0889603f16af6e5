package dev.catbird.spring;

import dev.catbird.job.BatchHandler;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import java.util.List;
import org.springframework.core.ResolvableType;

/** What a handler method takes: a payload, a job, a list of jobs, or nothing. */
final class JobParameter {
  private final BeanMethod method;
  private final boolean batch;
  private final boolean job;
  private final ResolvableType payload;

  JobParameter(BeanMethod method) {
    ResolvableType parameter = method.parameter();
    this.method = method;
    this.batch = parameter.resolve() == List.class && parameter.getGeneric().resolve() == Job.class;
    ResolvableType element = batch ? parameter.getGeneric() : parameter;
    this.job = element.resolve() == Job.class;
    this.payload = job ? element.getGeneric() : element;
  }

  boolean isBatch() {
    return batch;
  }

  /** A method that names no payload type accepts any. */
  boolean accepts(JobType<?> type) {
    return payload.resolve() == null
        || payload.isAssignableFrom(ResolvableType.forType(type.payloadType()));
  }

  <T> BatchHandler<T> handler(JobType<T> type) {
    if (!accepts(type)) {
      throw new Misconfiguration(
          "%s takes %s, but the payload of %s is %s."
              .formatted(method, method.parameter(), type, type.payloadType().getTypeName()),
          "Have it take that payload, a Job of it, or a List of such jobs.");
    }
    if (batch) {
      return method::call;
    }
    return jobs -> method.call(job ? jobs.get(0) : jobs.get(0).payload());
  }
}
