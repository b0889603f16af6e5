package dev.catbird.internal.store;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Loads the Flyway whose jars lie inside ours. As an ordinary dependency it would change the
 * application's own: Flyway starts every plug-in on the class path and fails on one of another
 * version, and Spring Boot turns Flyway on as soon as it finds it. A relocated copy would not do on
 * the module path, where it could not find its plug-ins.
 */
final class PrivateFlyway extends ClassLoader {
  private static final List<String> JARS =
      List.of("flyway-core", "flyway-database-postgresql", "flyway-database-cockroachdb");

  // By name, because the application's class loader cannot link it.
  private static final String RUN = PrivateFlyway.class.getPackageName() + ".FlywayRun";

  private static final PrivateFlyway LOADER = new PrivateFlyway();

  private final Map<String, List<URL>> files = new HashMap<>();

  // No parent, which would offer the application's plug-ins.
  private PrivateFlyway() {
    super("catbird-flyway", null);
    for (String jar : JARS) {
      try (ZipInputStream zip = new ZipInputStream(own("META-INF/catbird/" + jar + ".jar"))) {
        for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
          URL url = new URL(jar, "", -1, entry.getName(), new InMemory(zip.readAllBytes()));
          files.computeIfAbsent(entry.getName(), name -> new ArrayList<>()).add(url);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Calls {@code FlywayRun.migrate}. */
  static void migrate(
      Connection connection,
      String schema,
      String history,
      int installedVersion,
      List<Map.Entry<String, String>> scripts)
      throws InvocationTargetException {
    try {
      Method migrate =
          LOADER
              .loadClass(RUN)
              .getDeclaredMethod(
                  "migrate", Connection.class, String.class, String.class, int.class, List.class);
      migrate.setAccessible(true);
      migrate.invoke(null, connection, schema, history, installedVersion, scripts);
    } catch (ClassNotFoundException | NoSuchMethodException | IllegalAccessException e) {
      throw new LinkageError("Catbird's jar has been altered, and cannot migrate.", e);
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    if (!name.startsWith("org.flywaydb.") && !name.startsWith(RUN)) {
      return Class.forName(name, false, PrivateFlyway.class.getClassLoader());
    }
    String path = name.replace('.', '/') + ".class";
    try (InputStream in = name.startsWith(RUN) ? own(path) : getResourceAsStream(path)) {
      if (in == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] bytes = in.readAllBytes();
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  @Override
  protected @Nullable URL findResource(String name) {
    return files.getOrDefault(name, List.of()).stream().findFirst().orElse(null);
  }

  @Override
  protected Enumeration<URL> findResources(String name) {
    return Collections.enumeration(files.getOrDefault(name, List.of()));
  }

  private static InputStream own(String path) {
    return Objects.requireNonNull(
        PrivateFlyway.class.getResourceAsStream("/" + path), "Catbird's jar lacks " + path);
  }

  private static final class InMemory extends URLStreamHandler {
    private final byte[] content;

    InMemory(byte[] content) {
      this.content = content;
    }

    @Override
    protected URLConnection openConnection(URL address) {
      return new URLConnection(address) {
        @Override
        public void connect() {}

        @Override
        public InputStream getInputStream() {
          return new ByteArrayInputStream(content);
        }
      };
    }
  }
}
