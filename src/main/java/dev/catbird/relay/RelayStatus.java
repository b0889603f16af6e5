package dev.catbird.relay;

import dev.catbird.job.Count;
import dev.catbird.job.QueueStatus;
import java.util.Map;
import java.util.OptionalLong;

/**
 * A relay's source and publishers, as they stood at about one moment.
 *
 * @param backlog the rows in the outbox, or the messages that the slowest publisher has yet to read
 * @param publishers each configured publisher's queue, by the publisher's name. Its failed jobs are
 *     the dead letters. A waiting job of a {@link BatchPublisher} may hold several events.
 * @param replicationLag in bytes of WAL, while some relay replicates
 */
public record RelayStatus(
    Count backlog, Map<String, QueueStatus> publishers, OptionalLong replicationLag) {}
