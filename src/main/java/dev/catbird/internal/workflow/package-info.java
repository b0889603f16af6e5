/** Carries workflows forward, and what callers do to them. */
@NullMarked
package dev.catbird.internal.workflow;

import org.jspecify.annotations.NullMarked;
