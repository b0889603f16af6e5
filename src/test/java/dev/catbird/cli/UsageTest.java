package dev.catbird.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsageTest {
  private final Shell shell = new Shell();

  @Test
  void helpAndVersionNeedNoDatabase() {
    assertThat(shell.run("--help").ok()).contains("migrate", "tail", "Exit codes");
    assertThat(shell.run("jobs", "purge", "--help").ok()).contains("--yes", "--url", "--state");
    assertThat(shell.run("version").ok())
        .startsWith("catbird ")
        .isEqualTo(shell.run("--version").ok());
  }

  @Test
  void mistakesAreNamed() {
    assertThat(shell.run().failed(Exit.USAGE)).contains("queues");
    assertThat(shell.run("jobs").failed(Exit.USAGE)).contains("subcommand");
    assertThat(shell.run("queus").failed(Exit.USAGE)).contains("Did you mean", "queues");
    assertThat(shell.run("queues").failed(Exit.USAGE)).contains("--url", "DATABASE_URL");
    assertThat(shell.run("enqueue", "t", "--delay=5").failed(Exit.USAGE))
        .contains("--delay", "unit");
    assertThat(shell.run("publish", "caf\ufffd").failed(Exit.USAGE)).contains("LC_ALL");
  }

  @ParameterizedTest
  @CsvSource({
    "UNREACHABLE, --url=postgres://me:hunter2@127.0.0.1:PORT/shop",
    "UNREACHABLE, --url=jdbc:postgresql://127.0.0.1:PORT/shop?user=me&password=hunter2",
    "USAGE, --url=postgres://me:hunter2/x@127.0.0.1:PORT/shop",
    "USAGE, --url=postgres://me:hunter2%@127.0.0.1:PORT/shop",
    "USAGE, --url=jdbc:postgresql://me:hunter2@127.0.0.1:PORT/shop",
    "USAGE, --url=mysql://me:hunter2@127.0.0.1:PORT/shop",
    "USAGE, --uri=postgres://me:hunter2@127.0.0.1:PORT/shop",
    "USAGE, jdbc:postgresql://127.0.0.1:PORT/shop?password=hunter2",
  })
  void passwordIsNeverPrinted(Exit exit, String argument) throws IOException {
    Shell.Result result = shell.run("queues", argument.replace("PORT", "" + Shell.freePort()));

    assertThat(result.failed(exit) + result.out()).doesNotContain("hunter2");
  }
}
