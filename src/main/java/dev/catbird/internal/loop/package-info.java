/** The supervisor that every background loop runs under. */
@NullMarked
package dev.catbird.internal.loop;

import org.jspecify.annotations.NullMarked;
