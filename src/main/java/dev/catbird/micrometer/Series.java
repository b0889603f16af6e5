package dev.catbird.micrometer;

import io.micrometer.core.instrument.Tags;

/** One gauge: a metric with the values of its tags. */
record Series(Metric metric, Tags tags) {}
