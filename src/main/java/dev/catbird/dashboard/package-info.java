/** The operator's dashboard. */
@NullMarked
package dev.catbird.dashboard;

import org.jspecify.annotations.NullMarked;
