package dev.catbird.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** A class's {@code main}, run in a process of its own that a test can kill or freeze. */
public final class ChildJvm implements AutoCloseable {
  private static final CompletableFuture<Void> TOLD_TO_PROCEED = new CompletableFuture<>();

  private final Process process;
  private final List<String> lines = new CopyOnWriteArrayList<>();
  private final Thread reader = new Thread(this::readOutput, "child-output");

  private ChildJvm(Process process) {
    this.process = process;
    reader.setDaemon(true);
    reader.start();
  }

  public static ChildJvm start(Class<?> main, String... arguments) {
    return start(Map.of(), main, arguments);
  }

  /** The child's {@code DATABASE_URL} names the test server, unless another is given. */
  public static ChildJvm start(
      Map<String, String> environment, Class<?> main, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // A child lives for seconds, so start-up time is all that counts.
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m"));
    command.addAll(List.of(ChildJvm.class.getName(), main.getName()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    builder.environment().putAll(environment);
    if (!environment.containsKey("DATABASE_URL")) {
      builder.environment().put("DATABASE_URL", TestServer.jdbcUrl());
    }
    try {
      return new ChildJvm(builder.start());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** What the child has printed so far, on either stream. */
  public List<String> lines() {
    return List.copyOf(lines);
  }

  public void awaitLine(String line) {
    Wait.untilAsserted(() -> assertThat(lines()).contains(line));
  }

  /** Ends the child's {@link #awaitProceed}. */
  public void proceed() throws IOException {
    process.getOutputStream().write('\n');
    process.getOutputStream().flush();
  }

  /** Called in the child: waits for {@link #proceed}, and ignores interrupts. */
  public static void awaitProceed() {
    TOLD_TO_PROCEED.join();
  }

  /** Returns the exit code, once all output has been read. */
  public int awaitExit() throws InterruptedException {
    reader.join();
    return process.waitFor();
  }

  /** Where the child's threads stand, to explain a hang. */
  public String threadDump() {
    String jstack = Path.of(System.getProperty("java.home"), "bin", "jstack").toString();
    ProcessBuilder dump = new ProcessBuilder(jstack, Long.toString(process.pid()));
    try (BufferedReader output = dump.redirectErrorStream(true).start().inputReader()) {
      return String.join("\n", output.lines().toList());
    } catch (IOException e) {
      return "No thread dump: " + e;
    }
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Ends the process with no chance to clean up. */
  public void kill() {
    process.toHandle().destroyForcibly();
    process.onExit().join();
  }

  /** Stops every thread at once, as a long pause does. Connections stay open. */
  public void freeze() throws IOException, InterruptedException {
    signal("STOP", process.pid());
  }

  public void thaw() throws IOException, InterruptedException {
    signal("CONT", process.pid());
  }

  @Override
  public void close() {
    kill();
  }

  /** Sends a signal to any process that the test has started. */
  public static void signal(String name, long pid) throws IOException, InterruptedException {
    Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid).start();
    assertThat(kill.waitFor()).as("exit code of kill -" + name).isZero();
  }

  private void readOutput() {
    try (BufferedReader output = process.inputReader()) {
      output.lines().forEach(lines::add);
    } catch (IOException | UncheckedIOException e) {
      lines.add("(output lost: " + e + ")");
    }
  }

  /** The child's entry point: runs the class named first, and never outlives the test JVM. */
  public static void main(String[] arguments) throws ReflectiveOperationException {
    Thread watcher = new Thread(ChildJvm::followParent, "parent-watcher");
    watcher.setDaemon(true);
    watcher.start();
    Class.forName(arguments[0])
        .getMethod("main", String[].class)
        .invoke(null, (Object) Arrays.copyOfRange(arguments, 1, arguments.length));
  }

  private static void followParent() {
    try {
      while (System.in.read() >= 0) {
        TOLD_TO_PROCEED.complete(null);
      }
    } catch (IOException e) {
      // A broken pipe says the same as a closed one.
    }
    Runtime.getRuntime().halt(1);
  }
}
