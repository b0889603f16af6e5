/** Puts a runtime together from its parts. */
@NullMarked
package dev.catbird.internal.runtime;

import org.jspecify.annotations.NullMarked;
