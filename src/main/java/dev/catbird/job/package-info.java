/** Declarations of queues and job types, and what handlers and callers see of a job. */
@NullMarked
package dev.catbird.job;

import org.jspecify.annotations.NullMarked;
