/** The entry points: start with {@link dev.catbird.Catbird}. */
@NullMarked
package dev.catbird;

import org.jspecify.annotations.NullMarked;
