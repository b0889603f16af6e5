package dev.catbird.faultrun;

import dev.catbird.support.TcpProxy;
import java.sql.Connection;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** The kinds of fault. Each waits until it has really struck, and so counts only then. */
enum Fault {
  KILL("process killed", Target.WORKER, 8),
  FREEZE("process frozen", Target.WORKER, 15),
  TERMINATE("backends terminated", Target.WORKER, 17),
  CUT("connections cut", Target.WORKER, 14),
  STALL("connections stalled", Target.WORKER, 12),
  CUT_AFTER_COMMIT("cut between commit and reply", Target.WORKER, 18),
  STALL_AFTER_COMMIT("stall between commit and reply", Target.WORKER, 10),
  EXHAUST_POOL("pool exhausted", Target.WORKER, 6),
  KILL_BACKEND("server crash by a killed backend", Target.SERVER, 3),
  CRASH("server crash and restart", Target.SERVER, 3),
  FAIL_OVER("synchronous standby promoted", Target.SERVER, 2),
  READ_ONLY("database read-only", Target.SERVER, 4),
  SNAPSHOT("snapshot held open", Target.REPORT, 1);

  /** One target has one fault at a time, with up to this much rest in between. */
  enum Target {
    WORKER(2000),
    SERVER(14_000),
    REPORT(8000);

    private final int longestRestMillis;

    Target(int longestRestMillis) {
      this.longestRestMillis = longestRestMillis;
    }

    Fault drawFault(Random random) {
      return Weighted.draw(random, faults(), fault -> fault.weight);
    }

    List<Fault> faults() {
      return Arrays.stream(Fault.values()).filter(fault -> fault.target == this).toList();
    }

    Duration drawRest(Random random) {
      return Duration.ofMillis(random.nextInt(longestRestMillis));
    }
  }

  static final Duration BEYOND_A_CLAIM = Application.CLAIM.plusSeconds(1);

  private final String label;
  private final Target target;
  private final int weight;

  Fault(String label, Target target, int weight) {
    this.label = label;
    this.target = target;
    this.weight = weight;
  }

  /** One in four outlasts a claim. */
  static Duration drawSpell(Random random) {
    return random.nextInt(4) == 0
        ? Application.CLAIM.plusMillis(random.nextInt(2000))
        : drawBriefSpell(random);
  }

  static Duration drawBriefSpell(Random random) {
    return Duration.ofMillis(50 + random.nextInt(750));
  }

  String label() {
    return label;
  }

  /** Returns when the fault's cause is gone. Only faults of workers use {@code worker}. */
  void strike(Cluster cluster, Worker worker, Duration spell) throws Exception {
    switch (this) {
      case KILL -> worker.killAndReplace();
      case FREEZE -> worker.freezeFor(spell);
      case TERMINATE -> worker.terminateBackends();
      case CUT -> worker.cutFor(spell);
      case STALL -> worker.stallFor(spell);
      case CUT_AFTER_COMMIT ->
          worker.loseReplies(15, TcpProxy.Fault.CLOSE_INSTEAD_OF_REPLY, Duration.ZERO);
      case STALL_AFTER_COMMIT ->
          worker.loseReplies(4, TcpProxy.Fault.SILENCE_INSTEAD_OF_REPLY, spell);
      case EXHAUST_POOL -> worker.exhaustPoolFor(spell);
      case KILL_BACKEND -> cluster.killBackend();
      case CRASH -> cluster.crash(spell);
      case FAIL_OVER -> cluster.failOver(spell);
      case READ_ONLY -> cluster.readOnlyFor(spell);
      case SNAPSHOT -> {
        Connection report = cluster.openSnapshot();
        try (report) {
          Thread.sleep(spell.multipliedBy(4).toMillis());
        }
      }
    }
  }
}
