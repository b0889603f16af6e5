package dev.catbird.job;

/**
 * The answer to an enqueue.
 *
 * @param id the job's id; for a duplicate, that of the job which holds the key
 * @param duplicate whether nothing was added, because another job holds the key
 */
public record Enqueued(long id, boolean duplicate) {}
