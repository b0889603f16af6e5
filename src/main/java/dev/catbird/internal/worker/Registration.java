package dev.catbird.internal.worker;

import dev.catbird.job.BatchHandler;
import dev.catbird.job.FailureHook;
import dev.catbird.job.JobType;
import java.util.List;

/**
 * A job type that a runtime handles, with the user's code for it and the most jobs a call takes.
 */
public record Registration<T>(
    JobType<T> type, BatchHandler<T> handler, int batchSize, List<FailureHook<T>> hooks) {}
