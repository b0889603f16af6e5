/** Messages, and the ways of reading them in order. */
@NullMarked
package dev.catbird.stream;

import org.jspecify.annotations.NullMarked;
