package dev.catbird.job;

/** A job that a handler has added and that has no id yet. It is good only within that attempt. */
public interface JobRef {}
