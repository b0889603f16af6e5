package dev.catbird.internal.lease;

import dev.catbird.internal.loop.Step;
import dev.catbird.internal.store.Heartbeats;
import dev.catbird.internal.store.ReservedConnection;
import dev.catbird.internal.store.Session;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Renews all of a runtime's leases in one statement, and replaces lapsed ones. */
public final class Heartbeat implements Step {
  private static final Logger LOG = LoggerFactory.getLogger(Heartbeat.class);
  private static final Duration SLOWEST = Duration.ofSeconds(6);

  private final ReservedConnection connection;
  private final List<Leaseholder> holders;
  private final String process = ManagementFactory.getRuntimeMXBean().getName();

  public Heartbeat(ReservedConnection connection, List<Leaseholder> holders) {
    this.connection = connection;
    this.holders = holders;
  }

  /** Five beats to the shortest claim duration: one can time out, and the next still be in time. */
  public static Duration interval(List<Leaseholder> holders) {
    return holders.stream()
        .map(holder -> holder.terms().claimDuration().dividedBy(5))
        .filter(fifth -> fifth.compareTo(SLOWEST) < 0)
        .min(Comparator.naturalOrder())
        .orElse(SLOWEST);
  }

  @Override
  public long run() {
    List<Leaseholder> willing = holders.stream().filter(Leaseholder::wantsLease).toList();
    Set<Long> renewed =
        Set.copyOf(connection.run(session -> Heartbeats.renew(session, ids(willing))));
    List<Leaseholder> lapsed =
        willing.stream().filter(holder -> !renewed.contains(holder.lease().workerId())).toList();
    if (!lapsed.isEmpty()) {
      LOG.warn("This process was silent for longer than its claim duration, and lost {}.", lapsed);
      for (Leaseholder holder : lapsed) {
        holder.lease().lapse();
        holder.lapsed();
      }
      register(lapsed);
    }
    return interval(holders).toNanos();
  }

  public void register(List<Leaseholder> which) {
    List<Heartbeats.Terms> terms = which.stream().map(Leaseholder::terms).toList();
    List<Long> ids = connection.run(session -> Heartbeats.register(session, terms, process));
    for (int i = 0; i < which.size(); i++) {
      which.get(i).leased(new Lease(ids.get(i)));
    }
  }

  public void retire(Session session) {
    List<Leaseholder> clean = new ArrayList<>();
    List<Leaseholder> unclean = new ArrayList<>();
    holders.forEach(holder -> (holder.ownsNothing() ? clean : unclean).add(holder));
    Heartbeats.retire(session, ids(clean), ids(unclean));
  }

  private static List<Long> ids(List<Leaseholder> holders) {
    return holders.stream().map(holder -> holder.lease().workerId()).toList();
  }
}
