package dev.catbird.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.support.ChildJvm;
import dev.catbird.support.TestDatabase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DemoTest {
  @RegisterExtension final TestDatabase db = new TestDatabase();

  @Test
  void demoRunsOnTheNamedServerAndLeavesNothingBehind() throws Exception {
    ChildJvm demo = db.closeLater(ChildJvm.start(Demo.class));

    assertThat(demo.awaitExit()).as("exit code, after %s", demo.lines()).isZero();
    assertThat(String.join("\n", demo.lines()))
        .containsSubsequence(
            "the server at DATABASE_URL",
            "its job exists: false",
            "welcomed kept@example.org",
            "COMPLETED after 2 attempts",
            "completed in")
        .doesNotContain("welcomed undone", "WARN", "ERROR");
    String schema = demo.lines().get(0).replaceFirst(".* in schema ", "");
    assertThat(schema).startsWith("catbird_");
    assertThat(db.queryLong("SELECT count(*) FROM pg_namespace WHERE nspname = ?", schema))
        .isZero();
  }
}
