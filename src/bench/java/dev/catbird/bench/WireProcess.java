package dev.catbird.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.Catbird;
import dev.catbird.support.PoolMeter;
import dev.catbird.support.WebServer;
import dev.catbird.wire.Renderer;
import dev.catbird.wire.Wire;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.List;

/** A wire on a web server, in a JVM of its own with a small heap. It ends with its parent. */
final class WireProcess implements AutoCloseable {
  static final Renderer RENDERER =
      Renderer.of(
          "page.{id}",
          (match, out) ->
              match
                  .messages()
                  .forEach(m -> out.element("li").text(m.payload(Integer.class)).end()));

  private static final int POOL_SIZE = 4;

  private final byte[] secret = new byte[32];
  private final Process process;
  private final PrintStream questions;
  private final BufferedReader answers;
  private final String url;

  WireProcess(Schema schema, WebServer.Kind kind, int heapMebibytes) throws IOException {
    new SecureRandom().nextBytes(secret);
    List<String> command =
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx" + heapMebibytes + "m",
            "-XX:+ExitOnOutOfMemoryError",
            "-classpath",
            System.getProperty("java.class.path"),
            WireProcess.class.getName(),
            kind.name(),
            schema.name());
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    questions = new PrintStream(process.getOutputStream(), true, UTF_8);
    answers = process.inputReader(UTF_8);
    questions.println(schema.address().jdbcUrl());
    url = ask(Base64.getEncoder().encodeToString(secret));
  }

  byte[] secret() {
    return secret;
  }

  String eventsUrl() {
    return url;
  }

  boolean isAlive() {
    return process.isAlive();
  }

  long statements() throws IOException {
    return Long.parseLong(ask("statements"));
  }

  /** What a full collection leaves. */
  long heapBytes() throws IOException {
    return Long.parseLong(ask("heap"));
  }

  private String ask(String question) throws IOException {
    questions.println(question);
    String answer = answers.readLine();
    if (answer == null || answer.startsWith("Terminating")) {
      throw new IOException("the server's process ended: " + answer);
    }
    return answer;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  public static void main(String[] arguments) throws Exception {
    BufferedReader questions = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    Address address = Address.of(questions.readLine(), arguments[1]);
    PoolMeter meter = new PoolMeter();
    Catbird catbird =
        Catbird.builder(meter.around(address.openPool(POOL_SIZE)))
            .withSchema(address.schema())
            .build();
    Wire wire = Wire.create(catbird, RENDERER, Base64.getDecoder().decode(questions.readLine()));
    System.out.println(
        WebServer.start(WebServer.Kind.valueOf(arguments[0]), "", wire).url("/events"));
    for (String line = questions.readLine(); line != null; line = questions.readLine()) {
      System.out.println(line.equals("heap") ? usedHeap() : meter.roundTrips());
    }
    System.exit(0);
  }

  private static long usedHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
