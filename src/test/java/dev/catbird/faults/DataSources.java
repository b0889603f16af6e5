package dev.catbird.faults;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;

/** Data sources that are not plain pools. */
final class DataSources {
  /** Sees a call on a connection before it is made, and may throw in its place. */
  @FunctionalInterface
  interface Spy {
    void before(String method, Object[] arguments) throws SQLException;
  }

  /** Makes the spy for a connection that has just been borrowed. */
  @FunctionalInterface
  interface SpyFactory {
    Spy on(Connection connection) throws SQLException;
  }

  private DataSources() {}

  static DataSource unpooled(String jdbcUrl) {
    PGSimpleDataSource dataSource = new PGSimpleDataSource();
    dataSource.setUrl(jdbcUrl);
    return dataSource;
  }

  static DataSource spiedOn(DataSource target, SpyFactory spies) {
    return proxy(
        DataSource.class,
        (self, method, arguments) -> {
          Object result = invoke(target, method, arguments);
          return result instanceof Connection borrowed
              ? spiedOn(borrowed, spies.on(borrowed))
              : result;
        });
  }

  private static Connection spiedOn(Connection target, Spy spy) {
    return proxy(
        Connection.class,
        (self, method, arguments) -> {
          spy.before(method.getName(), arguments);
          return invoke(target, method, arguments);
        });
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(DataSources.class.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private static Object invoke(Object target, Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }
}
