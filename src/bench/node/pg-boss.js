// pg-boss's fetch and complete, behind the part of Driver.java that a drain uses.
import { PgBoss } from "pg-boss";
import { openFullPool } from "./pool.js";
import { serve } from "./serve.js";
import { Tally, batches } from "./tally.js";

const QUEUE = "bench";
const POOL_SIZE = 16;

let pool, boss, settings, tally, pulling;

async function pullUntilEmpty() {
  for (;;) {
    const jobs = await boss.fetch(QUEUE, { batchSize: settings.batchSize });
    if (jobs.length === 0) return;
    jobs.forEach((job) => tally.record(job.data));
    const ids = jobs.map((job) => job.id);
    await boss.complete(QUEUE, ids);
  }
}

await serve({
  async open(address, chosen) {
    settings = chosen;
    pool = await openFullPool(address, POOL_SIZE);
    // Its upkeep and its schedules would only take time from the callers.
    boss = new PgBoss({
      db: { executeSql: (text, values) => pool.query(text, values) },
      schema: address.schema,
      supervise: false,
      schedule: false,
    });
    boss.on("error", console.error);
    await boss.start();
    await boss.createQueue(QUEUE);
  },

  async enqueueAll(jobs, batchSize, text) {
    for (const batch of batches(jobs, batchSize, text)) {
      const rows = batch.map((data) => ({ data }));
      await boss.insert(QUEUE, rows);
    }
  },

  startWorkers(jobs) {
    tally = new Tally(jobs);
    pulling = Promise.all(Array.from({ length: settings.callers }, pullUntilEmpty));
  },

  // Waits for the last completion too, so that the search for unsettled jobs does not slow it.
  async awaitHandlers() {
    await Promise.all([tally.awaitAll(), pulling]);
  },

  async stop() {
    await boss.stop();
    await pool.end();
    tally?.requireNoRepeats();
  },
});
