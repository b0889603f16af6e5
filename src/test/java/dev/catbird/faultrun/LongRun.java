package dev.catbird.faultrun;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import org.springframework.util.FileSystemUtils;

/** The fault run at full length: {@code mvn -q -Pfaults}. */
public final class LongRun {
  private LongRun() {}

  public static void main(String[] arguments) throws Exception {
    Settings settings =
        new Settings(
            Long.getLong("faults.seed", new Random().nextInt(1_000_000)),
            Integer.getInteger("faults.count"),
            Long.getLong("faults.volume"));
    Path directory = Files.createTempDirectory("catbird-faults");
    System.out.println("Seed " + settings.seed() + "; journals and logs are in " + directory);
    // An interrupted run leaves no server behind.
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> ProcessHandle.current().children().forEach(ProcessHandle::destroy)));
    if (!holds(directory, settings, Integer.getInteger("faults.alone"))) {
      System.exit(1);
    }
    FileSystemUtils.deleteRecursively(directory);
  }

  private static boolean holds(Path directory, Settings settings, int alone) throws Exception {
    try (FaultRun run = new FaultRun(directory, settings)) {
      run.start();
      long started = System.nanoTime();
      Random random = Settings.random(settings.seed(), "alone");
      for (int round = 0; round < alone; round++) {
        for (Fault fault : Fault.values()) {
          // Each kind outlasts a claim at least once.
          Duration spell = round == 0 ? Fault.BEYOND_A_CLAIM : Fault.drawSpell(random);
          run.strikeAlone(fault, random, spell);
        }
      }
      run.strikeAtRandom();
      run.finish();
      System.out.printf(
          "Seed %d, PostgreSQL %s, %d s under load%n%n",
          settings.seed(),
          run.server().value(String.class, "SHOW server_version"),
          Duration.ofNanos(System.nanoTime() - started).toSeconds());
      Checker.Verdict verdict = run.checker().check();
      System.out.print(Report.of(run, verdict));
      return verdict.objections().isEmpty();
    }
  }
}
