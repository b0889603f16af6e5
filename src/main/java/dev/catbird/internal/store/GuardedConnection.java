package dev.catbird.internal.store;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A view of a connection for code that must not end the transaction which it runs in. */
final class GuardedConnection implements InvocationHandler {
  private final Connection connection;
  private final Consumer<String> onEnding;

  private GuardedConnection(Connection connection, Consumer<String> onEnding) {
    this.connection = connection;
    this.onEnding = onEnding;
  }

  /** {@code onEnding} gets the name of each call that would have ended the transaction. */
  static Connection of(Connection connection, Consumer<String> onEnding) {
    return (Connection)
        Proxy.newProxyInstance(
            GuardedConnection.class.getClassLoader(),
            new Class<?>[] {Connection.class},
            new GuardedConnection(connection, onEnding));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    String name = method.getName();
    Object first = arguments == null ? null : arguments[0];
    if (name.equals("commit")
        || (name.equals("rollback") && first == null)
        || (name.equals("setAutoCommit") && Boolean.TRUE.equals(first))) {
      onEnding.accept(name);
      return null;
    }
    if (name.equals("close")) {
      return null;
    }
    if (name.equals("equals")) {
      return proxy == first;
    }
    try {
      return method.invoke(connection, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }
}
