/** What declarations share with the code that stores and runs them. */
@NullMarked
package dev.catbird.job.internal;

import org.jspecify.annotations.NullMarked;
