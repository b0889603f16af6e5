package dev.catbird.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.codec.TypeRef;
import dev.catbird.stream.Message;
import dev.catbird.stream.Page;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class WindowPropertyTest {
  private static final int END = 30;

  /** Nobody renders the first, so that reads pass over it, and the grant allows the last. */
  private static final List<String> TOPICS = List.of("unread", "theirs", "mine");

  @Property(tries = 300)
  void overlappingReadsInAnyOrderGiveExactlyWhatTheyCover(
      @ForAll @Size(END + 1) List<@IntRange(max = 2) Integer> topics,
      @ForAll @Size(max = 12) List<@IntRange(max = END * 8 - 1) Integer> reads) {
    Window window = new Window(message -> 2);
    BitSet covered = new BitSet();
    for (int read : reads) {
      int after = read / 8;
      int end = Math.min(END, after + read % 8);
      window.add(page(topics, after, end, topic -> !topic.equals("unread")));
      covered.set(after + 1, end + 1);
    }

    for (int after = 0; after <= END; after++) {
      int end = covered.nextClearBit(after + 1) - 1;
      assertThat(window.read(after, Grant.of("mine")))
          .isEqualTo(
              Optional.of(page(topics, after, end, "mine"::equals))
                  .filter(page -> page.position() > page.after()));
    }
  }

  private static Page page(List<Integer> topics, int after, int end, Predicate<String> wanted) {
    return new Page(
        after,
        IntStream.rangeClosed(after + 1, end)
            .<Message>mapToObj(position -> new Note(position, TOPICS.get(topics.get(position))))
            .filter(message -> wanted.test(message.topic()))
            .toList(),
        end);
  }

  private record Note(long position, String topic) implements Message {
    @Override
    public long id() {
      return position;
    }

    @Override
    public Optional<String> key() {
      return Optional.empty();
    }

    @Override
    public Map<String, String> headers() {
      return Map.of();
    }

    @Override
    public Instant publishedAt() {
      return Instant.EPOCH;
    }

    @Override
    public <T> T payload(Class<T> type) {
      throw new UnsupportedOperationException();
    }

    @Override
    public <T> T payload(TypeRef<T> type) {
      throw new UnsupportedOperationException();
    }
  }
}
