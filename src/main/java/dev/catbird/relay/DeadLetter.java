package dev.catbird.relay;

import java.time.Instant;
import java.util.UUID;

/**
 * An event that one publisher has given up on. Its payload is in the dead letters' view.
 *
 * @param id the id of its failed job
 * @param error the last attempt's error, with its stack trace
 */
public record DeadLetter(
    long id,
    String publisher,
    UUID eventId,
    String aggregateType,
    String aggregateId,
    String eventType,
    int attempts,
    String error,
    Instant failedAt) {}
