package dev.catbird.internal.loop;

import java.time.Instant;

/** A loop whose last turn failed, with the latest error and the time of the first in a row. */
public record Trouble(String part, Instant since, Throwable error) {}
