package dev.catbird.internal.worker;

import dev.catbird.job.JobInterceptor;
import dev.catbird.job.Queue;
import dev.catbird.job.RuntimeListener;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Everything that a runtime was built with, checked. */
public record Settings(
    List<Queue> queues,
    List<Registration<?>> registrations,
    List<RuntimeListener> listeners,
    List<JobInterceptor> interceptors,
    @Nullable ThreadFactory threadFactory,
    @Nullable DataSource directDataSource) {}
