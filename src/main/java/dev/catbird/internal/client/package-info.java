/** What stands between the entry points and the store, and needs no runtime. */
@NullMarked
package dev.catbird.internal.client;

import org.jspecify.annotations.NullMarked;
