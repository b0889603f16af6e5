package dev.catbird.wire;

import dev.catbird.error.internal.Require;
import dev.catbird.stream.Subscription;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A pattern of the stream, some of whose wildcards have names.
 *
 * @param variables the index of each named segment
 */
record TopicPattern(List<String> segments, Map<String, Integer> variables) {
  private static final Pattern VARIABLE = Pattern.compile("\\{(\\w+)}");

  /** Braces are ordinary characters here, as they are to the stream. */
  static TopicPattern plain(String pattern) {
    // Declaring a subscription is how the stream's own grammar is asked.
    Subscription.fromNow("wire", pattern);
    return new TopicPattern(split(pattern), Map.of());
  }

  static TopicPattern withVariables(String pattern) {
    List<String> segments = new ArrayList<>(plain(pattern).segments());
    Map<String, Integer> variables = new HashMap<>();
    for (int i = 0; i < segments.size(); i++) {
      String segment = segments.get(i);
      Matcher variable = VARIABLE.matcher(segment);
      if (variable.matches()) {
        if (variables.put(variable.group(1), i) != null) {
          throw new IllegalArgumentException(
              "The pattern \"%s\" names %s twice.".formatted(pattern, segment));
        }
        segments.set(i, "*");
      } else if (segment.contains("{") || segment.contains("}")) {
        throw new IllegalArgumentException(
            "The pattern \"%s\" has \"%s\", but a variable is a whole segment, such as {id}."
                .formatted(pattern, segment));
      }
    }
    return new TopicPattern(List.copyOf(segments), Map.copyOf(variables));
  }

  static List<String> split(String topic) {
    return List.of(Require.present("The topic", topic).split("\\.", -1));
  }

  boolean matches(List<String> topic) {
    for (int i = 0; i < segments.size(); i++) {
      String segment = segments.get(i);
      if (segment.equals("#")) {
        return true;
      }
      if (i == topic.size() || !(segment.equals("*") || segment.equals(topic.get(i)))) {
        return false;
      }
    }
    return topic.size() == segments.size();
  }

  /** The values of the variables in a topic that matches. */
  Map<String, String> bind(List<String> topic) {
    Map<String, String> values = new HashMap<>();
    variables.forEach((name, index) -> values.put(name, topic.get(index)));
    return values;
  }

  /** As the stream reads it. */
  String text() {
    return String.join(".", segments);
  }
}
