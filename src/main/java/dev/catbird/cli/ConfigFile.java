package dev.catbird.cli;

import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.StringSubstitutor;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Node;

/** A YAML file, and the environment that its {@code ${VARIABLES}} come from. */
record ConfigFile(Path path, Map<String, String> environment) {
  private static final int MEBIBYTES = 1;

  private static final Pattern VARIABLE = Pattern.compile("(?<!\\$)\\$\\{");
  private static final Pattern WHOLE_VARIABLE = Pattern.compile("\\$\\{\\w+(:-[^{}]*)?}");

  /** Parses to nodes only, so that nothing in the file can name a class to build. */
  Setting read() {
    try {
      return parse(TextFile.read(path, MEBIBYTES));
    } catch (YAMLException | IllegalArgumentException e) {
      throw new Failure(Exit.CONFIG, path + ": " + e.getMessage());
    }
  }

  private Setting parse(String text) {
    Yaml yaml = new Yaml();
    try {
      yaml.parse(new StringReader(text)).forEach(new YamlLimits(this)::check);
      Node root = yaml.compose(new StringReader(text));
      if (root == null) {
        throw new IllegalArgumentException("it is empty. It needs a source and publishers.");
      }
      return new Setting(this, "", root.getStartMark().getLine() + 1, root);
    } catch (MarkedYAMLException e) {
      // Not its message, which quotes the line and so perhaps a secret.
      String problem = e.getProblem().replaceFirst("(alias|handle|:) .*", "$1");
      Mark at = e.getProblemMark();
      throw error(
          at.getLine() + 1,
          "this is not valid YAML at column %d: %s. %s"
              .formatted(at.getColumn() + 1, problem, advice(text)));
    }
  }

  // Text that was copied from a web page brings no-break spaces, which nobody can see.
  private static String advice(String text) {
    int odd = text.indexOf('\u00a0');
    return odd < 0
        ? "Indent with spaces, and put a value that has special characters in single quotes."
        : "Line %d has a no-break space; type a plain one."
            .formatted(text.substring(0, odd + 1).lines().count());
  }

  /** Fills in the variables of one value. What a variable holds is taken as it stands. */
  String substitute(String value) {
    for (Matcher start = VARIABLE.matcher(value); start.find(); ) {
      if (!WHOLE_VARIABLE.matcher(value).region(start.start(), value.length()).lookingAt()) {
        throw new IllegalArgumentException(
            "write a variable as ${NAME} or ${NAME:-default}, and a plain ${ as $${.");
      }
    }
    Deque<String> asked = new ArrayDeque<>();
    StringSubstitutor substitutor =
        new StringSubstitutor(
                name -> {
                  asked.push(name);
                  return Optional.ofNullable(environment.get(name))
                      .filter(text -> !text.isEmpty())
                      .orElse(null);
                })
            .setDisableSubstitutionInValues(true)
            .setEnableUndefinedVariableException(true);
    try {
      return substitutor.replace(value);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "the environment variable %s is not set, or is empty. Set it, or write ${%<s:-default}."
              .formatted(asked.peek()),
          e);
    }
  }

  Failure error(int line, String text) {
    return new Failure(Exit.CONFIG, path + ":" + line + ": " + text);
  }
}
