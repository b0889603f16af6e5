package dev.catbird.bench;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/**
 * A loopback proxy to the benchmark's server that makes each round trip longer. Like a long wire it
 * delays bytes without holding back those that follow.
 */
final class DelayProxy implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";

  /** Nothing follows a packet that is empty. */
  private record Packet(byte[] bytes, long dueNanos) {}

  private final Address target;
  private final long oneWayNanos;
  private final ServerSocket listener;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  DelayProxy(Address target, Duration roundTrip) throws IOException {
    this.target = target;
    oneWayNanos = roundTrip.toNanos() / 2;
    listener = new ServerSocket(0, 0, InetAddress.getByName(LOOPBACK));
    threads.submit(this::accept);
  }

  Address address() {
    String via = "//%s:%d/".formatted(LOOPBACK, listener.getLocalPort());
    return Address.of(target.jdbcUrl().replaceFirst("//[^/]*/", via), target.schema());
  }

  /** Ends when the listener is closed. */
  private Void accept() throws IOException {
    while (true) {
      Socket client = listener.accept();
      Socket server = new Socket(target.host(), Integer.parseInt(target.port()));
      carry(client, server);
      carry(server, client);
    }
  }

  // A failure in either thread closes the far socket, so the connection's user hears of it.
  private void carry(Socket from, Socket to) {
    BlockingQueue<Packet> wire = new LinkedBlockingQueue<>();
    threads.submit(() -> receive(from, wire));
    threads.submit(() -> deliver(wire, to));
  }

  private Void receive(Socket from, BlockingQueue<Packet> wire) throws IOException {
    byte[] buffer = new byte[1 << 16];
    try {
      for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
        wire.add(new Packet(Arrays.copyOf(buffer, length), System.nanoTime() + oneWayNanos));
      }
      return null;
    } finally {
      wire.add(new Packet(new byte[0], 0));
    }
  }

  private static Void deliver(BlockingQueue<Packet> wire, Socket to)
      throws IOException, InterruptedException {
    try (to) {
      to.setTcpNoDelay(true);
      for (Packet packet = wire.take(); packet.bytes().length > 0; packet = wire.take()) {
        for (long left; (left = packet.dueNanos() - System.nanoTime()) > 0; ) {
          LockSupport.parkNanos(left);
        }
        to.getOutputStream().write(packet.bytes());
      }
      return null;
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
