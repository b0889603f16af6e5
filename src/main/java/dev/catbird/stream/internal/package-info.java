/** The grammar of topics and patterns. */
@NullMarked
package dev.catbird.stream.internal;

import org.jspecify.annotations.NullMarked;
