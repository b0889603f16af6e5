/** Argument checks that every layer shares. */
@NullMarked
package dev.catbird.error.internal;

import org.jspecify.annotations.NullMarked;
