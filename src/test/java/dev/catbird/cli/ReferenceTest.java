package dev.catbird.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Holds docs/cli.md to the commands, options, keys and exit codes that exist. */
class ReferenceTest {
  private static final Path REFERENCE = Path.of("docs/cli.md");

  @Test
  void namesEveryCommandAndOptionAndNoOther() throws IOException {
    Host host = new Shell().host(new StringWriter(), new StringWriter(), new Stop());
    List<CommandSpec> commands = withDescendants(new Cli(host).parser("")).toList();
    Set<String> options = new TreeSet<>();
    commands.forEach(command -> options.addAll(command.optionsMap().keySet()));

    assertThat(commands)
        .hasSizeGreaterThan(20)
        .filteredOn(command -> command.parent() != null)
        .extracting(command -> command.qualifiedName().substring("catbird ".length()))
        .allSatisfy(name -> assertThat(REFERENCE).content().containsPattern("`" + name + "[ `]"));
    // Code blocks also hold other programs' options.
    String prose = Files.readString(REFERENCE).replaceAll("(?s)```.*?```", "");
    assertThat(Pattern.compile("(?<=[`\\[ ])--?[a-z][a-z-]*").matcher(prose).results())
        .extracting(found -> found.group())
        .hasSameElementsAs(options);
  }

  @Test
  void namesEveryKeyAsDoesTheExample() {
    List<String> keys = new ArrayList<>(RelayConfig.KEYS);
    keys.addAll(SourceConfig.FromTable.KEYS);
    keys.addAll(SourceConfig.FromStream.KEYS);
    keys.addAll(DeliveryConfig.SHARED_KEYS);
    keys.addAll(ObservabilityConfig.KEYS);
    Stream.of(PublisherConfig.Type.values()).forEach(type -> keys.addAll(type.keys()));

    for (String key : keys) {
      assertThat(REFERENCE).content().contains("`" + key + "`");
      assertThat(Path.of("config.example.yaml")).content().contains(key + ":");
    }
  }

  @Test
  void givesEveryExitCode() {
    for (Exit exit : Exit.values()) {
      assertThat(REFERENCE).content().contains("| " + exit.code() + " | " + exit.meaning());
    }
  }

  private static Stream<CommandSpec> withDescendants(CommandLine command) {
    return Stream.concat(
        Stream.of(command.getCommandSpec()),
        command.getSubcommands().values().stream().flatMap(ReferenceTest::withDescendants));
  }
}
