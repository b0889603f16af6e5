// graphile-worker behind the benchmark's Driver interface; Driver.java describes each method.
import { Logger, makeWorkerUtils, run } from "graphile-worker";
import pg from "pg";
import { serve } from "./serve.js";
import { Tally, payload, nowMicros } from "./tally.js";
import { setTimeout as sleep } from "node:timers/promises";

const TASK = "no-op";
const CONCURRENCY = 24;
const POOL_SIZE = CONCURRENCY + 1; // one connection listens

// The default logger prints a line for each job.
const logger = new Logger(() => (level, message) => {
  if (level === "error") console.error(message);
});

let options, utils, runner, tally;

async function openFullPool({ host, port, database, user, password, sslMode }) {
  const url = new URL(`postgres://${host}:${port}/${encodeURIComponent(database)}`);
  url.search = new URLSearchParams({ user, password, sslmode: sslMode, uselibpqcompat: true });
  const pool = new pg.Pool({ connectionString: url.href, max: POOL_SIZE, idleTimeoutMillis: 0 });
  pool.on("error", console.error);
  pool.on("connect", (client) => client.on("error", console.error));
  const clients = await Promise.all(Array.from({ length: POOL_SIZE }, () => pool.connect()));
  clients.forEach((client) => client.release());
  return pool;
}

await serve({
  async open(address, { localQueueSize, completeJobBatchDelay }) {
    const worker = { schema: address.schema, concurrentJobs: CONCURRENCY, maxPoolSize: POOL_SIZE };
    if (localQueueSize !== undefined) {
      Object.assign(worker, { localQueue: { size: localQueueSize }, completeJobBatchDelay });
    }
    options = { pgPool: await openFullPool(address), logger, preset: { worker } };
    utils = await makeWorkerUtils({ ...options });
    await utils.migrate();
  },

  async enqueueAll(jobs, batchSize, text) {
    for (let first = 0; first < jobs; first += batchSize) {
      const batch = Array.from({ length: Math.min(batchSize, jobs - first) }, (_, i) => ({
        identifier: TASK,
        payload: payload(first + i, 0, text),
      }));
      await utils.addJobs(batch);
    }
  },

  async enqueueAtGaps(gapsMillis, text) {
    for (const [number, gap] of gapsMillis.entries()) {
      await sleep(gap);
      await utils.addJob(TASK, payload(number, nowMicros(), text));
    }
  },

  async startWorkers(jobs) {
    tally = new Tally(jobs);
    runner = await run({
      ...options,
      noHandleSignals: true,
      parsedCronItems: [],
      taskList: { [TASK]: (received) => tally.record(received) },
    });
  },

  awaitHandlers: () => tally.awaitAll(),

  latenciesMicros: () => tally.latenciesMicros,

  async stop() {
    await runner?.stop();
    runner = undefined;
    await utils.release();
    await options.pgPool.end();
    tally?.requireNoRepeats();
  },
});
