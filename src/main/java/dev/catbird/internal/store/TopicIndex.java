package dev.catbird.internal.store;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds messages by the leading segments of their topics. It follows behind the sequencer in
 * blocks, so a trickle of messages costs it little, and readers scan the few that it has yet to
 * cover.
 *
 * <p>A block has a row for each prefix that several of its messages share. A message that is alone
 * under a prefix gets one leaf row there and none for its longer prefixes: so with a topic per
 * entity it has one row, however deep the topic. Keys are hashes, which are stored: readers check
 * the topic too, so a collision costs only time.
 */
public final class TopicIndex {
  static final int SMALLEST_BLOCK = 500;

  /** An entry has eleven bits for its offset. */
  private static final int LARGEST_BLOCK = 2048;

  static final int MOST_PER_PASS = 20_000;
  private static final int DEEPEST = 8;
  private static final int ID_BITS = 52;

  private static final String TRY_LOCK =
      "SELECT pg_try_advisory_xact_lock($$cb_blocks$$::regclass::oid::int, 0)";

  private static final String RUNS =
      """
      SELECT last_position, entries FROM cb_positions
      WHERE prefix = 0 AND last_position > (SELECT cb_indexed_through())
        AND last_position <= (SELECT cb_indexed_through() + ?)
      ORDER BY last_position""";

  private static final String TOPICS =
      "SELECT id, topic FROM cb_messages WHERE id = ANY (?::bigint[]) AND topic IS NOT NULL";
  private static final String COPY_ROWS =
      "COPY cb_positions (prefix, last_position, span, entries) FROM STDIN (FORMAT binary)";
  private static final String COPY_BLOCKS =
      "COPY cb_blocks (last_position, prefixes) FROM STDIN (FORMAT binary)";

  /** Consecutive positions up to {@code last}, as the ids of their messages. */
  private record Block(long last, List<Long> ids) {}

  private record Entry(long value, String topic) {}

  private record Row(long key, Block block, List<Long> entries) {}

  private TopicIndex() {}

  /** The keys of the rows in which messages under these prefixes can be, each in one at most. */
  static long[] keysToRead(List<String> prefixes) {
    Set<Long> keys = new HashSet<>();
    for (String prefix : prefixes) {
      long key = 0;
      for (int depth = 0, from = 0; depth < DEEPEST && from < prefix.length(); depth++) {
        int to = segmentEnd(prefix, from);
        key = key(key, prefix, from, to);
        keys.add(leaf(key));
        from = to + 1;
      }
      keys.add(key);
    }
    return Columns.longs(keys);
  }

  /** Indexes the next blocks, in a transaction. False if another process is at it. */
  static boolean extend(Session session) {
    if (!session.test(TRY_LOCK)) {
      return false;
    }
    List<Block> blocks = blocks(session);
    Map<Long, String> topics = new HashMap<>();
    long[] ids =
        blocks.stream().flatMap(block -> block.ids().stream()).mapToLong(id -> id).toArray();
    session.list(TOPICS, row -> topics.put(row.getLong(1), row.getString(2)) == null, ids);

    List<Row> rows = new ArrayList<>();
    List<List<Long>> keys = new ArrayList<>();
    for (Block block : blocks) {
      List<Entry> entries = new ArrayList<>();
      for (long id : block.ids()) {
        entries.add(
            new Entry(((long) entries.size() << ID_BITS) | id, topics.getOrDefault(id, "")));
      }
      int first = rows.size();
      split(block, entries, 0, 0, 0, rows);
      keys.add(rows.subList(first, rows.size()).stream().map(Row::key).toList());
    }
    // In the index's order, so that neighbours find their page at hand.
    rows.sort(Comparator.comparingLong(Row::key));
    CopyRows.write(
        session,
        COPY_ROWS,
        4,
        rows.size(),
        (out, i) -> {
          Row row = rows.get(i);
          out.int8(row.key())
              .int8(row.block().last())
              .int2(row.block().ids().size())
              .int8s(row.entries());
        });
    CopyRows.write(
        session,
        COPY_BLOCKS,
        2,
        blocks.size(),
        (out, i) -> out.int8(blocks.get(i).last()).int8s(keys.get(i)));
    return !blocks.isEmpty();
  }

  /** Joins whole runs into blocks, and leaves a last one that is too small for later. */
  private static List<Block> blocks(Session session) {
    List<Block> blocks = new ArrayList<>();
    for (Block run :
        session.list(
            RUNS, row -> new Block(row.getLong(1), Columns.readLongs(row, 2)), MOST_PER_PASS)) {
      boolean fits =
          !blocks.isEmpty()
              && blocks.get(blocks.size() - 1).ids().size() + run.ids().size() <= LARGEST_BLOCK;
      List<Long> ids = fits ? blocks.remove(blocks.size() - 1).ids() : new ArrayList<>();
      run.ids().forEach(entry -> ids.add(entry & ((1L << ID_BITS) - 1)));
      blocks.add(new Block(run.last(), ids));
    }
    if (!blocks.isEmpty() && blocks.get(blocks.size() - 1).ids().size() < SMALLEST_BLOCK) {
      blocks.remove(blocks.size() - 1);
    }
    return blocks;
  }

  /** Adds the rows below a prefix of {@code depth} segments, whose topics go on at {@code from}. */
  private static void split(
      Block block, List<Entry> entries, long parent, int depth, int from, List<Row> rows) {
    Map<String, List<Entry>> bySegment = new HashMap<>();
    for (Entry entry : entries) {
      if (depth < DEEPEST && from < entry.topic().length()) {
        String segment = entry.topic().substring(from, segmentEnd(entry.topic(), from));
        bySegment.computeIfAbsent(segment, any -> new ArrayList<>(1)).add(entry);
      }
    }
    bySegment.forEach(
        (segment, group) -> {
          long key = key(parent, segment, 0, segment.length());
          List<Long> values =
              group.size() == 1
                  ? List.of(group.get(0).value())
                  : group.stream().map(Entry::value).toList();
          rows.add(new Row(group.size() == 1 ? leaf(key) : key, block, values));
          if (group.size() > 1) {
            split(block, group, key, depth + 1, from + segment.length() + 1, rows);
          }
        });
  }

  private static int segmentEnd(String topic, int from) {
    int dot = topic.indexOf('.', from);
    return dot < 0 ? topic.length() : dot;
  }

  /** FNV-1a over the segment's chars, seeded by its parent. Never 0, and never a leaf's key. */
  private static long key(long parent, String text, int from, int to) {
    long hash = parent ^ 0xcbf29ce484222325L;
    for (int i = from; i < to; i++) {
      hash = (hash ^ text.charAt(i)) * 0x100000001b3L;
    }
    return (hash << 2) | 3;
  }

  private static long leaf(long key) {
    return key - 1;
  }
}
