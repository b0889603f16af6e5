package dev.catbird.support;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.postgresql.core.Parser;

/** Counts the connections that are taken from a pool, and the statements that run on them. */
public final class PoolMeter {
  private final AtomicInteger borrowed = new AtomicInteger();
  private final AtomicInteger mostBorrowed = new AtomicInteger();
  private final Map<String, AtomicInteger> sent = new ConcurrentHashMap<>();

  public DataSource around(DataSource pool) {
    return (DataSource) metered(DataSource.class, pool, "");
  }

  public int mostConnectionsAtOnce() {
    return mostBorrowed.get();
  }

  public int roundTrips() {
    return sent.values().stream().mapToInt(AtomicInteger::get).sum();
  }

  /** Counts each of the statements that share a round trip, as the driver splits them. */
  public int statements() throws SQLException {
    int statements = 0;
    for (Map.Entry<String, AtomicInteger> sql : sent.entrySet()) {
      int parts = Parser.parseJdbcSql(sql.getKey(), true, true, true, false, false).size();
      statements += parts * sql.getValue().get();
    }
    return statements;
  }

  /** {@code prepared} is the SQL that the target runs when a call brings none. */
  private Object metered(Class<?> type, Object target, String prepared) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          String sql = arguments != null && arguments[0] instanceof String text ? text : prepared;
          count(target, method, sql);
          try {
            Object result = method.invoke(target, arguments);
            Class<?> returned = method.getReturnType();
            boolean follow =
                returned == Connection.class || Statement.class.isAssignableFrom(returned);
            return follow ? metered(returned, result, sql) : result;
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return Proxy.newProxyInstance(PoolMeter.class.getClassLoader(), new Class<?>[] {type}, handler);
  }

  private void count(Object target, Method method, String sql) {
    String name = method.getName();
    if (target instanceof DataSource && name.equals("getConnection")) {
      mostBorrowed.accumulateAndGet(borrowed.incrementAndGet(), Math::max);
    } else if (target instanceof Connection && name.equals("close")) {
      borrowed.decrementAndGet();
    } else if (target instanceof Statement && name.startsWith("execute")) {
      send(sql);
    } else if (target instanceof Connection && (name.equals("commit") || name.equals("rollback"))) {
      send(name);
    }
  }

  private void send(String sql) {
    sent.computeIfAbsent(sql, text -> new AtomicInteger()).incrementAndGet();
  }
}
