/** Wake-ups: how a worker hears of new work before it would poll. */
@NullMarked
package dev.catbird.internal.wake;

import org.jspecify.annotations.NullMarked;
