package dev.catbird.internal.store;

import java.sql.Connection;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Runs work in the calling thread's transaction if it has one, and otherwise on the pool. */
public record JoiningSessions(Database database, Supplier<Optional<Connection>> transaction)
    implements Sessions {

  @Override
  public <T> T run(Function<Session, T> work) {
    return current().run(work);
  }

  @Override
  public <T> T atomically(Function<Session, T> work) {
    return current().atomically(work);
  }

  @Override
  public boolean commitsAtOnce() {
    return current().commitsAtOnce();
  }

  @Override
  public boolean isPool() {
    return current().isPool();
  }

  private Sessions current() {
    return Objects.requireNonNull(
            transaction.get(),
            "The CurrentTransaction answered null. Outside a transaction, answer Optional.empty().")
        .map(database::on)
        .orElse(database);
  }
}
