/** Live pages: stream messages as HTML fragments. */
@NullMarked
package dev.catbird.wire;

import org.jspecify.annotations.NullMarked;
