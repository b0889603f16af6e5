/** The command line. */
@NullMarked
package dev.catbird.cli;

import org.jspecify.annotations.NullMarked;
