package dev.catbird.support;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;

/** A redis-server that keeps its port and its files when killed. Its tests are tagged "system". */
public final class RedisServer implements AutoCloseable {
  private final Path directory;
  private final List<String> command = new ArrayList<>();
  private final int port;
  private Process process;

  public RedisServer(Path directory, String... options) throws IOException {
    this.directory = directory;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    command.addAll(List.of("redis-server", "--bind", "127.0.0.1", "--port", "" + port));
    command.addAll(List.of("--dir", directory.toString(), "--save", ""));
    command.addAll(List.of(options));
    start();
  }

  public void start() throws IOException {
    Path log = directory.resolve("redis.log");
    process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    Wait.until(() -> !process.isAlive() || Files.readString(log).contains("Ready to accept"));
    if (!process.isAlive()) {
      throw new IllegalStateException("Redis did not start: " + Files.readString(log));
    }
  }

  public int port() {
    return port;
  }

  public String url() {
    return "redis://127.0.0.1:" + port;
  }

  public Jedis connect() {
    return new Jedis(
        "127.0.0.1",
        port,
        DefaultJedisClientConfig.builder().serverDefaultProtocol().timeoutMillis(30_000).build());
  }

  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }
}
