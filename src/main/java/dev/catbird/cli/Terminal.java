package dev.catbird.cli;

import java.io.InputStream;
import java.io.PrintWriter;

/**
 * The standard streams.
 *
 * @param interactive whether a person can be asked a question
 */
record Terminal(InputStream in, PrintWriter out, PrintWriter err, boolean interactive) {}
