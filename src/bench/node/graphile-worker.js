// graphile-worker behind the benchmark's Driver interface; Driver.java describes each method.
import { Logger, makeWorkerUtils, run } from "graphile-worker";
import { openFullPool } from "./pool.js";
import { serve } from "./serve.js";
import { Tally, batch, batches, payload, nowMicros } from "./tally.js";
import { setTimeout as sleep } from "node:timers/promises";

const TASK = "no-op";
const CONCURRENCY = 24;
const POOL_SIZE = CONCURRENCY + 1; // one connection listens

// The default logger prints a line for each job.
const logger = new Logger(() => (level, message) => {
  if (level === "error") console.error(message);
});

let options, utils, runner, tally;

const addAll = (payloads) =>
  utils.addJobs(payloads.map((each) => ({ identifier: TASK, payload: each })));

await serve({
  async open(address, { localQueueSize, completeJobBatchDelay }) {
    const worker = { schema: address.schema, concurrentJobs: CONCURRENCY, maxPoolSize: POOL_SIZE };
    if (localQueueSize !== undefined) {
      Object.assign(worker, { localQueue: { size: localQueueSize }, completeJobBatchDelay });
    }
    options = { pgPool: await openFullPool(address, POOL_SIZE), logger, preset: { worker } };
    utils = await makeWorkerUtils({ ...options });
    await utils.migrate();
  },

  async enqueueAll(jobs, batchSize, text) {
    for (const payloads of batches(jobs, batchSize, text)) await addAll(payloads);
  },

  async enqueueBatch(first, jobs, text) {
    await addAll(batch(first, jobs, text));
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

  handled: () => tally.handled(),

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
