package dev.catbird.stream;

/**
 * The answer to publishing. It has no position, since there is none before the commit.
 *
 * @param id the message's id; for a duplicate, that of the message which holds the key
 * @param duplicate whether nothing was added, because another message holds the key
 */
public record Published(long id, boolean duplicate) {}
