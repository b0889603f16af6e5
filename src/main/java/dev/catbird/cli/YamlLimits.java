package dev.catbird.cli;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.CollectionEndEvent;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.ScalarEvent;

/** Measures a file as if its aliases were written out, before any of it is built in memory. */
final class YamlLimits {
  private static final int DEEPEST = 10;
  private static final int MOST_VALUES = 10_000;
  private static final int LONGEST_VALUE = 32 << 10;
  private static final int MOST_CHARACTERS = 1 << 20;

  private record Size(int values, int characters) {}

  private record Open(@Nullable String anchor, Size before) {}

  private final ConfigFile file;
  private final Map<String, Size> anchors = new HashMap<>();
  private final Deque<Open> open = new ArrayDeque<>();
  private Size total = new Size(0, 0);

  YamlLimits(ConfigFile file) {
    this.file = file;
  }

  void check(Event event) {
    if (event instanceof AliasEvent alias) {
      add(anchors.getOrDefault(alias.getAnchor(), new Size(1, 0)));
    } else if (event instanceof ScalarEvent scalar) {
      Size size = new Size(1, scalar.getValue().length());
      require(size.characters() <= LONGEST_VALUE, event, "this value is longer than 32 KiB.");
      remember(scalar.getAnchor(), size);
      add(size);
    } else if (event instanceof CollectionStartEvent start) {
      open.push(new Open(start.getAnchor(), total));
      add(new Size(1, 0));
    } else if (event instanceof CollectionEndEvent) {
      Open ended = open.pop();
      Size before = ended.before();
      remember(
          ended.anchor(),
          new Size(total.values() - before.values(), total.characters() - before.characters()));
    }
    require(open.size() <= DEEPEST, event, "Nesting is limited to " + DEEPEST + " levels.");
    require(
        total.values() <= MOST_VALUES && total.characters() <= MOST_CHARACTERS,
        event,
        "with its aliases written out, the file passes the limit of 10,000 keys and values or 1 MiB.");
  }

  private void add(Size size) {
    total = new Size(total.values() + size.values(), total.characters() + size.characters());
  }

  private void remember(@Nullable String anchor, Size size) {
    if (anchor != null) {
      anchors.put(anchor, size);
    }
  }

  private void require(boolean holds, Event event, String otherwise) {
    if (!holds) {
      throw file.error(event.getStartMark().getLine() + 1, otherwise);
    }
  }
}
