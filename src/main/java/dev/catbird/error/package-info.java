/** The exceptions. All are unchecked. */
@NullMarked
package dev.catbird.error;

import org.jspecify.annotations.NullMarked;
