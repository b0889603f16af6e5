package dev.catbird.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Code in the documentation is quoted from the examples, and so is compiled and run. */
class DocumentedCodeTest {
  private static final Pattern JAVA_BLOCK = Pattern.compile("(?ms)^ *```java\\R(.*?)^ *```");

  static List<Arguments> javaBlocks() throws IOException {
    List<Path> pages = new ArrayList<>(files("docs", ".md"));
    pages.add(Path.of("README.md"));
    List<Arguments> blocks = new ArrayList<>();
    for (Path page : pages) {
      JAVA_BLOCK
          .matcher(Files.readString(page))
          .results()
          .forEach(block -> blocks.add(Arguments.of(page, block.group(1))));
    }
    return blocks;
  }

  @ParameterizedTest(name = "{0}, block {index}")
  @MethodSource("javaBlocks")
  void aJavaBlockIsPartOfAnExample(Path page, String block) throws IOException {
    List<String> examples = new ArrayList<>();
    for (Path example : files("examples", ".java")) {
      examples.add(unindented(Files.readString(example)));
    }
    assertThat(examples)
        .withFailMessage("No file under examples/ holds this block of %s:%n%s", page, block)
        .anyMatch(example -> example.contains(unindented(block)));
  }

  private static String unindented(String code) {
    return code.lines().map(String::strip).collect(Collectors.joining("\n", "\n", "\n"));
  }

  private static List<Path> files(String directory, String suffix) throws IOException {
    try (Stream<Path> paths = Files.walk(Path.of(directory))) {
      return paths.filter(path -> path.toString().endsWith(suffix)).sorted().toList();
    }
  }
}
