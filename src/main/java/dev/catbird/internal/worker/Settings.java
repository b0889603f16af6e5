package dev.catbird.internal.worker;

import dev.catbird.job.JobInterceptor;
import dev.catbird.job.Queue;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** The queues that a runtime serves and the user's code for their jobs, checked. */
public record Settings(
    List<Queue> queues,
    List<Registration<?>> registrations,
    List<JobInterceptor> interceptors,
    @Nullable ThreadFactory threadFactory) {}
