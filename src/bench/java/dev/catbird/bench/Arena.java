package dev.catbird.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What the measures share: the server, and the contenders with their processes. Catbird runs in
 * this JVM and each peer in a process of its own, so that none shapes another's heap or compiled
 * code. The processes last for the whole benchmark, and so stay warm.
 */
final class Arena implements AutoCloseable {
  private final Server server;
  private final Rounds rounds;
  private final JavaDriver catbird = new JavaDriver(new CatbirdJobs());
  private final Map<Contender, Driver> drivers = new LinkedHashMap<>();
  private final Map<String, String> absentPeers = new LinkedHashMap<>();
  private final List<ChildProcess> children = new ArrayList<>();

  Arena(Server server, List<Contender> peers, Rounds rounds)
      throws IOException, InterruptedException {
    this.server = server;
    this.rounds = rounds;
    drivers.put(CatbirdJobs.CONTENDER, catbird);
    for (Contender peer : peers) {
      try {
        drivers.put(peer, launchAnother(peer));
      } catch (MissingRuntimeException e) {
        Progress.log("%s will not run: %s", peer.name(), e.getMessage());
        absentPeers.put(peer.name(), e.getMessage());
      }
    }
  }

  Server server() {
    return server;
  }

  Rounds rounds() {
    return rounds;
  }

  JavaDriver catbird() {
    return catbird;
  }

  /** Catbird, and then the peers that can run. */
  List<Contender> contenders() {
    return List.copyOf(drivers.keySet());
  }

  /** The reason for each peer that cannot run, by name. */
  Map<String, String> absentPeers() {
    return absentPeers;
  }

  Driver launchAnother(Contender contender)
      throws IOException, InterruptedException, MissingRuntimeException {
    ChildProcess child = contender.launcher().launch();
    children.add(child);
    return child.driver();
  }

  Run begin(Contender contender, Map<String, Integer> settings) throws Exception {
    server.emptySchema();
    return new Run(server, contender, drivers.get(contender), settings);
  }

  @Override
  public void close() {
    children.forEach(ChildProcess::close);
  }
}
