/** Publishing, giving positions, reading, and the consumers of subscriptions. */
@NullMarked
package dev.catbird.internal.stream;

import org.jspecify.annotations.NullMarked;
