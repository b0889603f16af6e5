package dev.catbird.internal.worker;

import dev.catbird.internal.client.Installation;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.store.Database;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What all queues of one runtime have in common.
 *
 * @param upkeepDatabase for background statements that may take long
 * @param freeBytes the memory left for payloads
 * @param suspectPermit held with a job whose claim was lost twice
 */
record Shared(
    Installation installation,
    Database upkeepDatabase,
    Supervisor supervisor,
    JobRunner runner,
    Settler settler,
    ProgressWriter progress,
    ClaimTurns claimTurns,
    AtomicLong freeBytes,
    Semaphore suspectPermit) {}
