package dev.catbird.faultrun;

import dev.catbird.support.ChildJvm;
import dev.catbird.support.TcpProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.core.ConditionTimeoutException;

/** A place for one worker process after another, with a proxy of its own, and their faults. */
final class Worker implements AutoCloseable {
  private final String name;
  private final Cluster cluster;
  private final Path directory;
  private final Settings settings;
  private final AtomicInteger numbers;
  private final TcpProxy proxy;
  private volatile ChildJvm process;
  private int number;

  Worker(String name, Cluster cluster, Path directory, Settings settings, AtomicInteger numbers) {
    this.name = name;
    this.cluster = cluster;
    this.directory = directory;
    this.settings = settings;
    this.numbers = numbers;
    this.proxy = new TcpProxy(() -> cluster.primary().address());
    launch();
  }

  void awaitReady() {
    awaitLine(WorkerMain.READY);
  }

  void stopProducing() throws IOException {
    process.proceed();
    awaitLine(WorkerMain.QUIET);
  }

  void killAndReplace() {
    requireAlive();
    process.kill();
    launch();
  }

  void freezeFor(Duration spell) throws IOException, InterruptedException {
    process.freeze();
    Thread.sleep(spell.toMillis());
    process.thaw();
  }

  void terminateBackends() {
    Patience.until(name + " has backends to end", () -> cluster.terminateBackends(name));
  }

  void cutFor(Duration spell) throws InterruptedException {
    proxy.cut();
    Thread.sleep(spell.toMillis());
    proxy.restore();
  }

  void stallFor(Duration spell) throws InterruptedException {
    proxy.freeze();
    Thread.sleep(spell.toMillis());
    proxy.restore();
  }

  /** Lets some commits happen, and closes or silences their connections in place of the replies. */
  void loseReplies(int count, TcpProxy.Fault how, Duration silence) throws InterruptedException {
    for (int i = 0; i < count; i++) {
      Future<Void> lost = proxy.failNextCommit(how);
      Patience.until(name + " commits something", lost::isDone);
    }
    Thread.sleep(silence.toMillis());
    proxy.closeSilenced();
  }

  void exhaustPoolFor(Duration spell) throws IOException, InterruptedException {
    Path receipt = WorkerMain.hoardReceipt(directory, number);
    Path request = Files.createFile(WorkerMain.hoardRequest(directory, number));
    Patience.until(name + " has no connection left", () -> Files.exists(receipt));
    Thread.sleep(spell.toMillis());
    Files.delete(request);
    Patience.until(name + " gives its connections back", () -> Files.notExists(receipt));
  }

  @Override
  public void close() {
    process.close();
    proxy.close();
  }

  private void launch() {
    number = numbers.incrementAndGet();
    process =
        ChildJvm.start(
            Map.of("DATABASE_URL", Server.jdbcUrl(proxy.port()) + "&ApplicationName=" + name),
            WorkerMain.class,
            directory.toString(),
            Integer.toString(number),
            Long.toString(settings.seed()),
            Integer.toString(settings.largestBulk()));
  }

  private void awaitLine(String line) {
    try {
      Patience.until(
          "process " + number + " is " + line,
          () -> {
            requireAlive();
            return process.lines().contains(line);
          });
    } catch (ConditionTimeoutException e) {
      e.addSuppressed(new AssertionError(process.threadDump()));
      throw e;
    }
  }

  private void requireAlive() {
    if (!process.isAlive()) {
      throw new AssertionError("Process " + number + " ended by itself: " + process.lines());
    }
  }
}
