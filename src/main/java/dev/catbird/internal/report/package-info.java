/** Tells listeners and the log of errors, without giving payloads away. */
@NullMarked
package dev.catbird.internal.report;

import org.jspecify.annotations.NullMarked;
