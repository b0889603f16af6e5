/** All SQL, one class for each table or concern. Nothing here starts a thread. */
@NullMarked
package dev.catbird.internal.store;

import org.jspecify.annotations.NullMarked;
