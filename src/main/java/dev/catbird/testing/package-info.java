/** A kit for testing an application's jobs and messages. */
@NullMarked
package dev.catbird.testing;

import org.jspecify.annotations.NullMarked;
