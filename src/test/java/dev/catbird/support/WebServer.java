package dev.catbird.support;

import com.sun.net.httpserver.HttpServer;
import dev.catbird.http.Handler;
import dev.catbird.http.JdkAdapter;
import dev.catbird.http.ServletAdapter;
import jakarta.servlet.ServletContext;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.modeler.Registry;

/** A handler, mounted on a real server on a free port of the loopback interface. */
public final class WebServer implements AutoCloseable {
  private static final String HOST = "127.0.0.1";
  private static final int THREADS = 4;
  private static final int BACKLOG = 1024;
  private static final Logger TOMCAT_LOG = Logger.getLogger("org.apache");

  // It takes the threads that tests start beside each other for leaks of its web application.
  private static final Logger LEAK_LOG = Logger.getLogger("org.apache.catalina.loader");

  public enum Kind {
    JDK,
    TOMCAT
  }

  private final int port;
  private final AutoCloseable stop;

  private WebServer(int port, AutoCloseable stop) {
    this.port = port;
    this.stop = stop;
  }

  /** {@code path} has no slash at its end, and is empty for the root. */
  public static WebServer start(Kind kind, String path, Handler handler) throws Exception {
    return kind == Kind.JDK ? jdk(path, handler) : tomcat("", path + "/*", handler);
  }

  public static WebServer tomcat(String contextPath, String mapping, Handler handler)
      throws IOException, LifecycleException {
    return tomcat(
        contextPath,
        context -> {
          var servlet = context.addServlet("handler", new ServletAdapter(handler));
          servlet.setAsyncSupported(true);
          servlet.addMapping(mapping);
        });
  }

  /** With the servlets and filters that {@code setUp} registers. */
  public static WebServer tomcat(String contextPath, Consumer<ServletContext> setUp)
      throws IOException, LifecycleException {
    TOMCAT_LOG.setLevel(Level.WARNING);
    LEAK_LOG.setLevel(Level.SEVERE);
    // Tomcats that run side by side would register the same names with JMX.
    Registry.disableRegistry();
    Tomcat tomcat = new Tomcat();
    Path base = Files.createDirectories(Path.of("target", "tomcat"));
    tomcat.setBaseDir(base.toAbsolutePath().toString());
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", HOST);
    tomcat.getConnector().setProperty("maxThreads", String.valueOf(THREADS));
    tomcat.getConnector().setProperty("acceptCount", String.valueOf(BACKLOG));
    StandardContext context = (StandardContext) tomcat.addContext(contextPath, null);
    // These look for leaks by reflection, which the JDK refuses with a warning.
    context.setClearReferencesRmiTargets(false);
    context.setClearReferencesThreadLocals(false);
    context.setClearReferencesObjectStreamClassCaches(false);
    context.setUnloadDelay(0);
    context.addServletContainerInitializer((classes, servlets) -> setUp.accept(servlets), null);
    tomcat.start();
    return new WebServer(
        tomcat.getConnector().getLocalPort(),
        () -> {
          tomcat.stop();
          tomcat.destroy();
        });
  }

  private static WebServer jdk(String path, Handler handler) throws IOException {
    HttpServer server = HttpServer.create(new InetSocketAddress(HOST, 0), BACKLOG);
    ThreadPoolExecutor threads = (ThreadPoolExecutor) Executors.newFixedThreadPool(THREADS);
    // Started from here, they inherit the test's capture of the log.
    threads.prestartAllCoreThreads();
    server.setExecutor(threads);
    JdkAdapter.mount(server, path + "/", handler);
    server.start();
    return new WebServer(
        server.getAddress().getPort(),
        () -> {
          server.stop(0);
          threads.shutdownNow();
        });
  }

  public InetSocketAddress address() {
    return new InetSocketAddress(HOST, port);
  }

  public String url(String path) {
    return "http://" + HOST + ":" + port + path;
  }

  @Override
  public void close() throws Exception {
    stop.close();
  }
}
