package dev.catbird.faultrun;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** The checker objects to a Catbird that lacks a safeguard, and did not while it had it. */
@Isolated
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class MutationTest {
  private static final int MOST_ROUNDS = 40;

  @TempDir Path directory;

  @Test
  void withoutTheFenceEffectsAreDoubled() throws Exception {
    assertCaught(Mutation.NO_FENCE, Property.NO_EFFECT_WAS_DOUBLED, Fault.BEYOND_A_CLAIM);
  }

  @Test
  void withoutTheSequencersLockReadersDisagree() throws Exception {
    assertCaught(
        Mutation.NO_SEQUENCER_LOCK,
        Property.ALL_READERS_SAW_ONE_SEQUENCE,
        Duration.ofMillis(300));
  }

  /** Both properties must hold at every moment, so the workers need not finish first. */
  private void assertCaught(Mutation mutation, Property property, Duration freeze)
      throws Exception {
    try (FaultRun run = new FaultRun(directory, new Settings(1, 1, 1))) {
      run.start();
      assertThat(run.checker().check().objections()).doesNotContainKey(property);

      mutation.applyTo(run.server());

      Set<Property> broken = Set.of();
      for (int round = 0; round < MOST_ROUNDS && !broken.contains(property); round++) {
        run.strike(Fault.FREEZE, round, freeze);
        broken = run.checker().check().objections().keySet();
        System.out.println("ROUND " + mutation + round + broken);
      }
      assertThat(broken).contains(property);
    }
  }
}
