// The counterparts of Payload.java and Tally.java.
const STALL_MILLIS = 60_000;

export const nowMicros = () => Number(process.hrtime.bigint() / 1000n);

export const payload = (number, sentAtMicros, text) => ({
  number,
  sentAtMicros,
  email: "user@example.org",
  text,
});

export const batch = (first, length, text) =>
  Array.from({ length }, (_, i) => payload(first + i, 0, text));

export function* batches(jobs, batchSize, text) {
  for (let first = 0; first < jobs; first += batchSize) {
    yield batch(first, Math.min(batchSize, jobs - first), text);
  }
}

export class Tally {
  latenciesMicros = [];
  #ran;
  #remaining;
  #repeats = 0;
  #all = Promise.withResolvers();

  constructor(jobs) {
    this.#ran = new Uint8Array(jobs);
    this.#remaining = jobs;
  }

  record({ number, sentAtMicros }) {
    if (sentAtMicros !== 0) this.latenciesMicros[number] = nowMicros() - sentAtMicros;
    if (this.#ran[number] !== 0) {
      this.#repeats++;
      return;
    }
    this.#ran[number] = 1;
    if (--this.#remaining === 0) this.#all.resolve();
  }

  handled() {
    return this.#ran.length - this.#remaining;
  }

  requireNoRepeats() {
    if (this.#repeats > 0) {
      throw new Error(`${this.#repeats} runs were of a job that had already run.`);
    }
  }

  async awaitAll() {
    let before = this.#remaining;
    const watchdog = setInterval(() => {
      if (this.#remaining === before) this.#all.reject(new Error(`${before} jobs never ran.`));
      before = this.#remaining;
    }, STALL_MILLIS);
    await this.#all.promise.finally(() => clearInterval(watchdog));
  }
}
