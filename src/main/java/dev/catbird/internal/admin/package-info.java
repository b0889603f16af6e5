/** What operators do to jobs and queues. */
@NullMarked
package dev.catbird.internal.admin;

import org.jspecify.annotations.NullMarked;
