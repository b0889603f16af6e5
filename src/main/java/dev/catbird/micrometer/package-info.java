/** Metrics through Micrometer. */
@NullMarked
package dev.catbird.micrometer;

import org.jspecify.annotations.NullMarked;
