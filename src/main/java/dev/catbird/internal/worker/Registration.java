package dev.catbird.internal.worker;

import dev.catbird.job.FailureHook;
import dev.catbird.job.JobHandler;
import dev.catbird.job.JobType;
import java.util.List;

/** A job type that a runtime handles, with the user's code for it. */
public record Registration<T>(JobType<T> type, JobHandler<T> handler, List<FailureHook<T>> hooks) {}
