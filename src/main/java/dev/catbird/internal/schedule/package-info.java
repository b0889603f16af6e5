/** Turns the ticks of schedules into jobs. */
@NullMarked
package dev.catbird.internal.schedule;

import org.jspecify.annotations.NullMarked;
