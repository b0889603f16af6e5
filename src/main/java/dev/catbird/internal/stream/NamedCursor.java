package dev.catbird.internal.stream;

import dev.catbird.error.NotFoundException;
import dev.catbird.error.PositionExpiredException;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.store.Cursors;
import dev.catbird.internal.store.Positions;
import dev.catbird.internal.store.Session;
import dev.catbird.stream.Cursor;
import dev.catbird.stream.Page;
import dev.catbird.stream.internal.Patterns;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;

/** A cursor on the pool or in the caller's transaction. */
public record NamedCursor(Reader reader, String name, Patterns patterns) implements Cursor {
  @Override
  public long position() {
    return reader.sessions().run(session -> Cursors.position(session, name));
  }

  @Override
  public Page read(int limit) {
    return reader.read(this::position, limit, patterns);
  }

  @Override
  public boolean acknowledge(Page page) {
    if (Require.present("The page", page).position() < page.after()) {
      throw new IllegalArgumentException("The page ends before it begins.");
    }
    return advance(OptionalLong.of(Require.position(page.after())), page.position());
  }

  @Override
  public boolean acknowledge(long position) {
    return advance(OptionalLong.empty(), Require.position(position));
  }

  private boolean advance(OptionalLong expected, long target) {
    return reader
        .sessions()
        .run(session -> Cursors.advance(session, name, expected, onStream(session, target)));
  }

  /** Sets a cursor or subscription to the position that {@code target} finds, back or forth. */
  public static void move(Reader reader, String name, ToLongFunction<Session> target) {
    reader.catchUp();
    boolean found =
        reader
            .sessions()
            .atomically(
                session -> {
                  long prunedThrough = Cursors.holdRetention(session);
                  long position = onStream(session, target.applyAsLong(session));
                  if (position < prunedThrough) {
                    throw new PositionExpiredException(position, prunedThrough + 1);
                  }
                  return Cursors.move(session, name, position);
                });
    if (!found) {
      throw new NotFoundException("There is no cursor or subscription \"" + name + "\".");
    }
  }

  private static long onStream(Session session, long position) {
    long last = Positions.last(session);
    if (position > last) {
      throw Reader.beyondEnd(position, last);
    }
    return position;
  }

  @Override
  public String toString() {
    return "Cursor \"" + name + "\"";
  }
}
