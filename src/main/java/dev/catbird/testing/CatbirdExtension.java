package dev.catbird.testing;

import dev.catbird.Catbird;
import dev.catbird.RuntimeBuilder;
import dev.catbird.error.internal.Require;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives each JUnit test a {@link TestKit}. Put it in a field marked {@code @RegisterExtension}.
 * Tests and their {@code @BeforeEach} and {@code @AfterEach} methods then take a parameter of type
 * {@code TestKit} or {@code Catbird}.
 */
public final class CatbirdExtension
    implements BeforeEachCallback, AfterEachCallback, ParameterResolver {
  /** A test's kit, and what is closed after it. */
  private record Opened(TestKit kit, Runnable afterwards) {}

  private final ExtensionContext.Namespace namespace = ExtensionContext.Namespace.create(this);
  private final Supplier<Opened> open;

  private CatbirdExtension(Supplier<Opened> open) {
    this.open = open;
  }

  /** Each test gets a new schema, which is dropped afterwards. Tests may run in parallel. */
  public static CatbirdExtension on(DataSource dataSource) {
    return on(dataSource, builder -> {});
  }

  /** As {@link #on(DataSource)}, with your settings for each test's Catbird, such as a codec. */
  public static CatbirdExtension on(DataSource dataSource, Consumer<Catbird.Builder> settings) {
    Require.present("The data source", dataSource);
    Require.present("The settings", settings);
    return new CatbirdExtension(() -> new Opened(TestKit.create(dataSource, settings), () -> {}));
  }

  /**
   * As {@link #on(DataSource)}, with a small pool for each test.
   *
   * @param jdbcUrl with the user and password in it
   */
  public static CatbirdExtension on(String jdbcUrl) {
    return on(jdbcUrl, builder -> {});
  }

  /** As {@link #on(String)}, with your settings for each test's Catbird. */
  public static CatbirdExtension on(String jdbcUrl, Consumer<Catbird.Builder> settings) {
    TestPool.requireUrl(jdbcUrl);
    Require.present("The settings", settings);
    return new CatbirdExtension(
        () -> {
          TestPool pool = new TestPool(jdbcUrl);
          try {
            return new Opened(TestKit.create(pool.dataSource(), settings), pool::close);
          } catch (RuntimeException e) {
            pool.close();
            throw e;
          }
        });
  }

  /**
   * For an application that is built once for many tests. Before each test the schema is emptied
   * and the runtime {@linkplain TestKit#start started}, so such tests take turns.
   *
   * @param catbird built {@code withSchema(schema.name())}
   */
  public static CatbirdExtension sharing(
      TestSchema schema, Catbird catbird, Supplier<RuntimeBuilder> runtime) {
    Require.present("The runtime", runtime);
    TestKit.on(schema, catbird).close();
    return new CatbirdExtension(
        () -> {
          schema.turn().acquireUninterruptibly();
          try {
            requireNoThreads(catbird);
            schema.clear();
            TestKit kit = TestKit.on(schema, catbird).start(runtime.get());
            return new Opened(kit, schema.turn()::release);
          } catch (RuntimeException | Error e) {
            schema.turn().release();
            throw e;
          }
        });
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    context.getStore(namespace).put(Opened.class, open.get());
  }

  @Override
  public void afterEach(ExtensionContext context) {
    Opened opened = context.getStore(namespace).remove(Opened.class, Opened.class);
    if (opened != null) {
      try {
        opened.kit().close();
      } finally {
        opened.afterwards().run();
      }
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    // An annotated one is somebody else's, such as a Catbird that is @Autowired.
    return (type == TestKit.class || type == Catbird.class)
        && parameter.getParameter().getAnnotations().length == 0;
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    Opened opened = context.getStore(namespace).get(Opened.class, Opened.class);
    if (opened == null) {
      throw new ParameterResolutionException(
          "A kit lives for one test. Take it in the test or a @BeforeEach method, not in a constructor or a @BeforeAll method.");
    }
    return parameter.getParameter().getType() == TestKit.class
        ? opened.kit()
        : opened.kit().catbird();
  }

  private static void requireNoThreads(Catbird catbird) {
    if (!catbird.runtimes().isEmpty()) {
      throw new IllegalStateException(
          "The application's runtime is running, and would take the test's jobs. Do not start it in tests; in Spring Boot, set catbird.runtime.enabled=false.");
    }
  }
}
