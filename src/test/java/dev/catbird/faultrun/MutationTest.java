package dev.catbird.faultrun;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * The checker objects to a Catbird that lacks a safeguard, and did not while it had it. The
 * properties in question must hold at every moment, so the workers go on meanwhile.
 */
@Isolated
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class MutationTest {
  private static final int MOST_ROUNDS = 60;

  // Harmless while sequencers take turns. Without it two overlap only once in minutes.
  private static final String SLOW_SEQUENCER =
      """
      CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql
      AS $$ BEGIN PERFORM pg_sleep(0.1); RETURN NULL; END $$;
      CREATE TRIGGER dawdle AFTER INSERT ON catbird.cb_runs EXECUTE FUNCTION dawdle()""";

  private static FaultRun run;

  @BeforeAll
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  static void start(@TempDir Path directory) throws Exception {
    run = new FaultRun(directory, Settings.brief());
    run.start();
  }

  @AfterAll
  static void stop() throws Exception {
    run.close();
  }

  @Test
  @Order(1)
  void withoutTheFenceEffectsAreDoubled() throws Exception {
    assertCaught(Mutation.NO_FENCE, Property.NO_EFFECT_WAS_DOUBLED, Fault.BEYOND_A_CLAIM);
  }

  // Last, since messages that are on the stream twice double effects too.
  @Test
  @Order(2)
  void withoutTheSequencersLockReadersDisagree() throws Exception {
    run.server().execute(SLOW_SEQUENCER);
    assertCaught(
        Mutation.NO_SEQUENCER_LOCK, Property.ALL_READERS_SAW_ONE_SEQUENCE, Duration.ofMillis(300));
  }

  private static void assertCaught(Mutation mutation, Property property, Duration freeze)
      throws Exception {
    assertThat(brokenAfterFreeze(0, freeze)).doesNotContain(property);

    AutoCloseable mutated = mutation.applyTo(run.server());
    try (mutated) {
      Set<Property> broken = Set.of();
      for (int round = 1; round <= MOST_ROUNDS && !broken.contains(property); round++) {
        broken = brokenAfterFreeze(round, freeze);
      }
      assertThat(broken).contains(property);
    }
  }

  private static Set<Property> brokenAfterFreeze(int round, Duration freeze) throws Exception {
    run.strike(Fault.FREEZE, round, freeze);
    return run.checker().check().objections().keySet();
  }
}
