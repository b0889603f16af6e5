package dev.catbird.bench;

/**
 * The jobs of a benchmark workflow: a first one, then some branches side by side, then a join. With
 * one branch it is a chain of three.
 */
record Shape(int branches) {
  /** The setting that gives a library the shape. */
  static final String BRANCHES = "branches";

  static final Shape CHAIN = new Shape(1);

  int jobs() {
    return branches + 2;
  }

  /** The payloads are numbered so that each job of each workflow has its own place in the tally. */
  Payload first(Payload workflow) {
    return numbered(workflow, 0);
  }

  Payload branch(Payload workflow, int branch) {
    return numbered(workflow, 1 + branch);
  }

  Payload join(Payload workflow) {
    return numbered(workflow, 1 + branches);
  }

  private Payload numbered(Payload workflow, int job) {
    return Payload.of(workflow.number() * jobs() + job, 0, workflow.text());
  }
}
