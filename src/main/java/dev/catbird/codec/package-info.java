/** How payloads become JSON and back. */
@NullMarked
package dev.catbird.codec;

import org.jspecify.annotations.NullMarked;
