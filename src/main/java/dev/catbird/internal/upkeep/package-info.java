/** Chores that any runtime does: takeover from dead processes, and retention. */
@NullMarked
package dev.catbird.internal.upkeep;

import org.jspecify.annotations.NullMarked;
