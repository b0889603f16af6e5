package dev.catbird.cli;

import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * One value of a configuration file. Its errors name the file, the line and the key, and never
 * quote the value.
 */
final class Setting {
  private final ConfigFile file;
  private final String key;
  private final int line;
  private final Node node;

  Setting(ConfigFile file, String key, int line, Node node) {
    this.file = file;
    this.key = key;
    this.line = line;
    this.node = node;
  }

  /** The text as it was written, whatever YAML would take it for: 007 and no stay as they are. */
  String text() {
    if (!(node instanceof ScalarNode scalar)) {
      throw error("write a single value here, not a list or further keys.");
    }
    if (!Tag.standardTags.contains(node.getTag())) {
      throw error("YAML tags are not supported. Put a value that starts with ! in quotes.");
    }
    String text = isNull() ? "" : checked(() -> file.substitute(scalar.getValue()));
    if (text.isBlank()) {
      throw error("it has no value. Give one, or remove the key.");
    }
    return text;
  }

  int number(int least, int most) {
    String text = text();
    if (!text.matches("\\d{1,10}") || Long.parseLong(text) < least || Long.parseLong(text) > most) {
      throw error("write a whole number from " + least + " to " + most + ".");
    }
    return Integer.parseInt(text);
  }

  Duration duration() {
    return as(Times::duration);
  }

  boolean flag() {
    return switch (text().toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw error("write true or false.");
    };
  }

  <E extends Enum<E>> E oneOf(Class<E> type) {
    String text = text();
    return EnumSet.allOf(type).stream()
        .filter(choice -> choice.name().equalsIgnoreCase(text))
        .findFirst()
        .orElseThrow(
            () ->
                error(
                    "write one of "
                        + Table.cell(EnumSet.allOf(type)).toLowerCase(Locale.ROOT)
                        + "."));
  }

  /** The text, passed through something that may refuse it. */
  <T> T as(Function<String, T> convert) {
    return checked(() -> convert.apply(text()));
  }

  /** Blames this setting for an argument that the library refuses. */
  <T> T checked(Supplier<T> use) {
    try {
      return use.get();
    } catch (IllegalArgumentException e) {
      throw error(String.valueOf(e.getMessage()));
    }
  }

  /** A list with at least one item. A single value counts as a list of one. */
  List<Setting> items() {
    if (node instanceof ScalarNode && !isNull()) {
      return List.of(this);
    }
    if (!(node instanceof SequenceNode sequence) || sequence.getValue().isEmpty()) {
      throw error("write a list of at least one item, each starting with \"- \".");
    }
    List<Setting> items = new ArrayList<>();
    for (Node item : sequence.getValue()) {
      items.add(new Setting(file, key + "[" + items.size() + "]", lineOf(item), item));
    }
    return items;
  }

  List<String> texts() {
    return items().stream().map(Setting::text).toList();
  }

  /** Keys of the user's own choosing, in the file's order. */
  Map<String, Setting> entries() {
    if (isNull()) {
      return Map.of();
    }
    if (!(node instanceof MappingNode mapping)) {
      throw error("write indented lines of \"key: value\" here.");
    }
    Map<String, Setting> entries = new LinkedHashMap<>();
    for (NodeTuple entry : mapping.getValue()) {
      if (!(entry.getKeyNode() instanceof ScalarNode name)) {
        throw error("a key must be plain text.");
      }
      Setting value = new Setting(file, child(name.getValue()), lineOf(name), entry.getValueNode());
      Setting earlier = entries.put(name.getValue(), value);
      if (earlier != null) {
        throw value.error(
            "this key is also on line " + earlier.line + ". Remove one, or fix the indentation.");
      }
    }
    return entries;
  }

  /** Keys of which only these are allowed. */
  Section section(List<String> allowed) {
    return new Section(this, entries(), allowed);
  }

  /** The value that says which other keys are allowed beside it. */
  Setting discriminator(String name) {
    return Optional.ofNullable(entries().get(name)).orElseThrow(() -> missing(name));
  }

  Failure missing(String name) {
    return file.error(line, child(name) + ": this key is missing. Add it.");
  }

  Failure error(String text) {
    return file.error(line, key.isEmpty() ? text : key + ": " + text);
  }

  private String child(String name) {
    return key.isEmpty() ? name : key + "." + name;
  }

  private boolean isNull() {
    return node.getTag().equals(Tag.NULL);
  }

  private static int lineOf(Node node) {
    return node.getStartMark().getLine() + 1;
  }
}
