/** Claiming, running and settling jobs. */
@NullMarked
package dev.catbird.internal.worker;

import org.jspecify.annotations.NullMarked;
