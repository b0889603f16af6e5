/** When a schedule ticks. */
@NullMarked
package dev.catbird.job.internal;

import org.jspecify.annotations.NullMarked;
