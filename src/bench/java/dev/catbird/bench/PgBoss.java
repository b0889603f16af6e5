package dev.catbird.bench;

import java.util.List;

/** pg-boss, fetching and completing in batches. */
final class PgBoss {
  static final Contender CONTENDER =
      new Contender(
          "pg-boss",
          "pg-boss",
          () -> NodeScripts.launch("pg-boss.js"),
          new Contender.UnsettledJobs("job", "created_on", "state <> 'completed'"),
          Contender.MaxJobs.ANY,
          Contender.Wakeups.NONE,
          PullDrain.SETTINGS,
          List.of());

  private PgBoss() {}
}
