package dev.catbird.bench;

/** Jobs a second for storing a backlog in bulk, and then for draining it. */
record JobRates(double enqueue, double drain) {
  static JobRates of(Run run, int jobs) throws Exception {
    return of(run, jobs, Drain.FILL_BATCH, Payload.SMALL_TEXT);
  }

  static JobRates of(Run run, int jobs, int batchSize, String text) throws Exception {
    double enqueue = run.enqueueAll(jobs, batchSize, text);
    run.schema().analyze();
    double drain = run.drain(jobs);
    run.requireCompleted(jobs);
    return new JobRates(enqueue, drain);
  }

  /** The rate of storing jobs and then draining them. */
  double inTurn() {
    return 1 / (1 / enqueue + 1 / drain);
  }

  /** The lower of each rate. */
  JobRates cappedBy(JobRates other) {
    return new JobRates(Math.min(enqueue, other.enqueue), Math.min(drain, other.drain));
  }
}
