package dev.catbird.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.postgresql.Driver;

/** A loopback proxy to the test server, which fails in the ways that a network does. */
public final class TcpProxy implements AutoCloseable {
  // The server's ReadyForQuery message, when no transaction is open.
  private static final String READY_AND_IDLE = "Z\0\0\0\5I";

  // Its CommandComplete message for a COMMIT, which it sends once the commit is durable.
  private static final String COMMITTED = "C\0\0\0\13COMMIT\0";

  /** What becomes of the last reply of a transaction, and of its connection. */
  public enum Fault {
    /** The connection is closed in place of the reply. */
    CLOSE_INSTEAD_OF_REPLY,
    /** The reply and all later traffic vanish, while the connection stays open. */
    SILENCE_INSTEAD_OF_REPLY,
    /** The reply arrives; all later traffic vanishes, while the connection stays open. */
    SILENCE_AFTER_REPLY
  }

  private record Trap(String text, Fault fault, CompletableFuture<Void> sprung) {}

  private final Supplier<InetSocketAddress> target;
  private final ServerSocket listener;
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final AtomicReference<Trap> nextTrap = new AtomicReference<>();
  private final AtomicReference<Trap> nextCommit = new AtomicReference<>();
  private volatile boolean refusing;
  private boolean frozen;

  public TcpProxy() {
    this(TcpProxy::testServer);
  }

  /** To a server whose address is asked for each new connection, so that it can move. */
  public TcpProxy(Supplier<InetSocketAddress> target) {
    this.target = target;
    try {
      listener = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    startThread(this::accept);
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Without TLS or named statements, so that the proxy sees the text of every statement. */
  public String jdbcUrl() {
    return TestServer.jdbcUrlVia(port(), "sslmode=disable&prepareThreshold=0");
  }

  /** Holds all traffic, on new connections too, until {@link #restore}. */
  public synchronized void freeze() {
    frozen = true;
  }

  /** Closes every connection and refuses new ones, until {@link #restore}. */
  public void cut() {
    refusing = true;
    links.forEach(Link::close);
  }

  public synchronized void restore() {
    refusing = false;
    frozen = false;
    notifyAll();
  }

  /**
   * Lets the next statement that holds {@code text} run and its transaction end, and then causes
   * the fault on that connection.
   *
   * @return completes when the fault has happened
   */
  public CompletableFuture<Void> failOn(String text, Fault fault) {
    Trap trap = new Trap(text, fault, new CompletableFuture<>());
    nextTrap.set(trap);
    return trap.sprung();
  }

  /** As {@link #failOn}, for the next commit on any connection, whatever its statements were. */
  public CompletableFuture<Void> failNextCommit(Fault fault) {
    Trap trap = new Trap(COMMITTED, fault, new CompletableFuture<>());
    nextCommit.set(trap);
    return trap.sprung();
  }

  /** Closes the connections that a fault has silenced, as a keepalive would in the end. */
  public void closeSilenced() {
    links.stream().filter(link -> link.silent).forEach(Link::close);
  }

  @Override
  public void close() {
    closeQuietly(listener);
    restore();
    cut();
  }

  private void accept() {
    try {
      while (true) {
        connect(listener.accept());
      }
    } catch (IOException e) {
      closeQuietly(listener);
    }
  }

  private void connect(Socket client) {
    InetSocketAddress server = target.get();
    try {
      new Link(client, new Socket(server.getAddress(), server.getPort())).start();
    } catch (IOException serverIsDown) {
      closeQuietly(client);
    }
  }

  private static InetSocketAddress testServer() {
    Properties url = Driver.parseURL(TestServer.jdbcUrl(), null);
    return new InetSocketAddress(
        url.getProperty("PGHOST"), Integer.parseInt(url.getProperty("PGPORT")));
  }

  private synchronized void awaitThaw() throws InterruptedException {
    while (frozen) {
      wait();
    }
  }

  private static void startThread(Runnable work) {
    Thread thread = new Thread(work, "tcp-proxy");
    thread.setDaemon(true);
    thread.start();
  }

  private static void closeQuietly(Closeable socket) {
    try {
      socket.close();
    } catch (IOException e) {
      // Already broken, which is all that closing was for.
    }
  }

  /** One client's connection and its twin to the server. */
  private final class Link {
    private final Socket client;
    private final Socket server;
    private volatile Trap trap;
    private volatile boolean silent;

    Link(Socket client, Socket server) {
      this.client = client;
      this.server = server;
    }

    void start() {
      links.add(this);
      if (refusing) {
        close();
        return;
      }
      startThread(() -> pump(client, server, this::passesRequest));
      startThread(() -> pump(server, client, this::passesReply));
    }

    private boolean passesRequest(String request) {
      Trap next = nextTrap.get();
      if (next != null && request.contains(next.text()) && nextTrap.compareAndSet(next, null)) {
        trap = next;
      }
      return !silent;
    }

    private boolean passesReply(String reply) {
      if (silent) {
        return false;
      }
      Trap commit = nextCommit.get();
      if (commit != null
          && reply.contains(commit.text())
          && nextCommit.compareAndSet(commit, null)) {
        return spring(commit);
      }
      return trap == null || !reply.endsWith(READY_AND_IDLE) || spring(trap);
    }

    private boolean spring(Trap caught) {
      silent = true;
      if (caught.fault() == Fault.CLOSE_INSTEAD_OF_REPLY) {
        close();
      }
      caught.sprung().complete(null);
      return caught.fault() == Fault.SILENCE_AFTER_REPLY;
    }

    private void pump(Socket from, Socket to, Predicate<String> passes) {
      byte[] buffer = new byte[65536];
      try {
        to.setTcpNoDelay(true);
        int length;
        while ((length = from.getInputStream().read(buffer)) >= 0) {
          awaitThaw();
          if (passes.test(new String(buffer, 0, length, ISO_8859_1))) {
            to.getOutputStream().write(buffer, 0, length);
          }
        }
      } catch (IOException | InterruptedException e) {
        // One side has gone, and the other follows.
      } finally {
        close();
      }
    }

    void close() {
      links.remove(this);
      closeQuietly(client);
      closeQuietly(server);
    }
  }
}
