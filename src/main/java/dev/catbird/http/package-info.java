/** One small HTTP interface, with adapters for the JDK's server and for servlets. */
@NullMarked
package dev.catbird.http;

import org.jspecify.annotations.NullMarked;
