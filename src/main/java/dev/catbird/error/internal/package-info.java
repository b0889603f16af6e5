/** What every layer shares: argument checks, and the copying of declarations. */
@NullMarked
package dev.catbird.error.internal;

import org.jspecify.annotations.NullMarked;
