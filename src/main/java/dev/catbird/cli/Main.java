package dev.catbird.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.util.concurrent.CompletableFuture;
import java.util.logging.LogManager;

/** The command line's entry point. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    // The driver logs through the JDK, and quotes a URL that it cannot parse, password and all.
    LogManager.getLogManager().reset();

    // In seconds. Without it, a few clients that never finish a request hold all of a Listener's
    // threads, and /health answers no more.
    System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "3");

    Secrets secrets = new Secrets();
    Stop stop = new Stop();
    Terminal terminal =
        new Terminal(
            System.in, writer(FileDescriptor.out), writer(FileDescriptor.err), hasTerminal());
    CompletableFuture<Integer> exit = new CompletableFuture<>();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> finish(stop, exit), "catbird-stop"));
    try {
      Host host = new Host(terminal, System.getenv(), secrets, stop, new Logback(secrets));
      exit.complete(new Cli(host).execute(args));
    } finally {
      exit.complete(Exit.FAILED.code());
    }
    System.exit(exit.join());
  }

  // Java 22 to 24 have a console even in a pipe, unless they are told to use the basic one.
  @SuppressWarnings("SystemConsoleNull")
  private static boolean hasTerminal() {
    System.setProperty("jdk.console", "java.base");
    return System.console() != null;
  }

  // Halts, because the JVM would otherwise report an orderly stop as death by the signal.
  private static void finish(Stop stop, CompletableFuture<Integer> exit) {
    if (stop.request()) {
      Runtime.getRuntime().halt(exit.join());
    }
  }

  // Not System.out, which hides a closed pipe and writes in the locale's encoding.
  private static PrintWriter writer(FileDescriptor descriptor) {
    return new PrintWriter(new FileOutputStream(descriptor), false, UTF_8);
  }
}
