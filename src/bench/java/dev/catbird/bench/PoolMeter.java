package dev.catbird.bench;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;

/** Counts the connections that are taken from a pool, and the statements that run on them. */
final class PoolMeter {
  private final AtomicInteger borrowed = new AtomicInteger();
  private final AtomicInteger mostBorrowed = new AtomicInteger();
  private final AtomicInteger statements = new AtomicInteger();

  DataSource around(DataSource pool) {
    return (DataSource) metered(DataSource.class, pool);
  }

  int mostConnectionsAtOnce() {
    return mostBorrowed.get();
  }

  int statements() {
    return statements.get();
  }

  private Object metered(Class<?> type, Object target) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          count(target, method);
          try {
            Object result = method.invoke(target, arguments);
            Class<?> returned = method.getReturnType();
            boolean follow =
                returned == Connection.class || Statement.class.isAssignableFrom(returned);
            return follow ? metered(returned, result) : result;
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return Proxy.newProxyInstance(PoolMeter.class.getClassLoader(), new Class<?>[] {type}, handler);
  }

  private void count(Object target, Method method) {
    String name = method.getName();
    if (target instanceof DataSource && name.equals("getConnection")) {
      mostBorrowed.accumulateAndGet(borrowed.incrementAndGet(), Math::max);
    } else if (target instanceof Connection && name.equals("close")) {
      borrowed.decrementAndGet();
    } else if (target instanceof Statement && name.startsWith("execute")) {
      statements.incrementAndGet();
    }
  }
}
