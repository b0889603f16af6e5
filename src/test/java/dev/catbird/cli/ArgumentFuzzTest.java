package dev.catbird.cli;

import static dev.catbird.support.OddInput.oneOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.support.OddInput;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Takes commands that work, and makes one of their values odd. A value follows an equals sign. */
class ArgumentFuzzTest extends OperatorFixture {
  private static final int TRIES = 150;
  private static final Pattern VALUE = Pattern.compile("(?<==)[^|]*");
  private static final List<String> COMMANDS =
      List.of(
          "enqueue|=send|={}|--queue=mail|--delay=1s|--time-to-live=1h|--priority=1|--max-attempts=1",
          "enqueue|send|--queue=mail|--at=2030-01-31T09:00:00Z|--unique-key=k|--header=a=b",
          "publish|=a.b|=1|--key=k|--deduplication-key=k|--header=a=b",
          "signal|=1|=go|=true",
          "tail|=a.#|--no-follow|--after=0|--limit=1",
          "jobs|list|--queue=mail|--type=send|--state=ready|--limit=1",
          "jobs|show|=1",
          "cursors|move|=reader|--to=0|--yes",
          "cursors|move|reader|--to-time=1h|--yes",
          "queues|pause|=mail");

  @Test
  void everyOutcomeIsAResultOrARefusal() {
    enqueue();
    db.catbird().publish("a.b", 1);
    db.catbird().cursor("reader").acknowledge(db.catbird().lastPosition());
    COMMANDS.forEach(command -> execute(command).ok());
    Random random = OddInput.random();
    Map<String, String> faults = new TreeMap<>();

    for (int i = 0; i < TRIES; i++) {
      String valid = oneOf(random, COMMANDS);
      MatchResult value = oneOf(random, VALUE.matcher(valid).results().toList());
      String command =
          valid.substring(0, value.start()) + OddInput.text(random) + valid.substring(value.end());
      Shell.Result result = execute(command);
      if (result.exit() == Exit.FAILED.code() || result.err().contains("Exception")) {
        faults.put(command, result.err());
      }
    }

    assertThat(faults).isEmpty();
  }

  private Shell.Result execute(String command) {
    return run(command.replace("|=", "|").split("\\|", -1));
  }
}
