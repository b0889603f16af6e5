/** The dashboard's pages, and the models that their templates render. Not an API. */
@NullMarked
package dev.catbird.dashboard.internal;

import org.jspecify.annotations.NullMarked;
