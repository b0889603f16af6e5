/** Heartbeats, under which a process holds its jobs and subscriptions. */
@NullMarked
package dev.catbird.internal.lease;

import org.jspecify.annotations.NullMarked;
