/** Delivers an outbox table, or topics of the stream, to other systems. */
@NullMarked
package dev.catbird.relay;

import org.jspecify.annotations.NullMarked;
