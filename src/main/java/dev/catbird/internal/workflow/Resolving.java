package dev.catbird.internal.workflow;

import dev.catbird.internal.client.Installation;
import dev.catbird.internal.lease.Part;
import dev.catbird.internal.loop.Loop;
import dev.catbird.internal.loop.Step;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.Sessions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A runtime's part in workflows: it runs the resolver whenever there is news. */
public final class Resolving implements Part {
  private static final long CONTENDED = TimeUnit.MILLISECONDS.toNanos(2);
  private static final long MOST_ON_THE_SPOT = TimeUnit.SECONDS.toNanos(1);

  private final Installation installation;
  private final Database database;
  private final Loop loop;

  public Resolving(Installation installation, Supervisor supervisor) {
    this.installation = installation;
    this.database = installation.database().impatient(Duration.ofSeconds(60));
    this.loop = supervisor.loop("resolver", this::step);
  }

  /** After a cancellation on the pool, so that its consequences show with no runtime running. */
  public static void onTheSpot(Installation installation, Sessions sessions) {
    if (!sessions.isPool()) {
      return;
    }
    long deadline = System.nanoTime() + MOST_ON_THE_SPOT;
    Resolver.Next next = Resolver.Next.ANOTHER_PASS;
    while (next != Resolver.Next.NOTHING && deadline - System.nanoTime() > 0) {
      LockSupport.parkNanos(next == Resolver.Next.RETRY ? CONTENDED : 0);
      next = Resolver.pass(installation, installation.database());
    }
  }

  @Override
  public List<Loop> loops() {
    return List.of(loop);
  }

  @Override
  public void hint(Hint hint) {
    if (hint == Hint.Other.WORKFLOWS) {
      loop.wake();
    }
  }

  @Override
  public boolean turn() {
    loop.turn();
    return false;
  }

  private long step() {
    return switch (Resolver.pass(installation, database)) {
      case NOTHING -> Step.UNTIL_WOKEN;
      case ANOTHER_PASS -> 0;
      case RETRY -> CONTENDED;
    };
  }
}
