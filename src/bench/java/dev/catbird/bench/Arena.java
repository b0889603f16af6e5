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
  private static final List<Contender> JOB_LIBRARIES =
      List.of(
          CatbirdJobs.CONTENDER,
          GraphileWorker.CONTENDER,
          DbScheduler.CONTENDER,
          JobRunrJobs.CONTENDER);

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
    drivers.put(CatbirdStream.CONTENDER, new JavaDriver(new CatbirdStream()));
    drivers.put(CatbirdWorkflows.CONTENDER, new JavaDriver(new CatbirdWorkflows()));
    drivers.put(CatbirdPull.CONTENDER, new JavaDriver(new CatbirdPull()));
    for (Contender peer : peers) {
      try {
        admit(peer);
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

  /** Catbird, and then the job libraries that can run. */
  List<Contender> contenders() {
    return present(JOB_LIBRARIES);
  }

  /** Leaves out the peers that were not chosen or cannot run. */
  List<Contender> present(List<Contender> candidates) {
    return candidates.stream().filter(drivers::containsKey).toList();
  }

  /** Starts the contender's process, which {@link #begin} then uses. */
  void admit(Contender contender)
      throws IOException, InterruptedException, MissingRuntimeException {
    drivers.put(contender, launchAnother(contender));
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
    server.schema().empty();
    return new Run(server.schema(), contender, drivers.get(contender), settings);
  }

  /** A run of a variant of Catbird's jobs, in this JVM. */
  Run begin(CatbirdJobs variant, Map<String, Integer> settings) throws Exception {
    return begin(new JavaDriver(variant), server.schema().address(), settings);
  }

  /** A run of Catbird's jobs, which reach the server by this address. */
  Run begin(JavaDriver driver, Address address, Map<String, Integer> settings) throws Exception {
    server.schema().empty();
    return new Run(server.schema(), address, CatbirdJobs.CONTENDER, driver, settings);
  }

  @Override
  public void close() {
    children.forEach(ChildProcess::close);
  }
}
