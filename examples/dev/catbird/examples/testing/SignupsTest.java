package dev.catbird.examples.testing;

import static dev.catbird.examples.testing.Signups.CONFIRMED;
import static dev.catbird.examples.testing.Signups.REMIND;
import static dev.catbird.examples.testing.Signups.WELCOME;
import static java.time.Duration.ofDays;

import dev.catbird.examples.testing.Signups.User;
import dev.catbird.support.TestServer;
import dev.catbird.testing.CatbirdExtension;
import dev.catbird.testing.JobResult;
import dev.catbird.testing.TestJob;
import dev.catbird.testing.TestKit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SignupsTest {
  private static final String JDBC_URL = TestServer.jdbcUrl();
  private static final User USER = new User("user@example.org");

  @RegisterExtension static final CatbirdExtension CATBIRD = CatbirdExtension.on(JDBC_URL);

  @Test
  void aUserWhoDoesNotConfirmIsReminded(TestKit kit) {
    kit.start(Signups.runtime(kit.catbird()));

    Signups.signUp(kit.catbird(), "user@example.org");
    kit.assertEnqueued(WELCOME, new User("user@example.org"));

    kit.runDue().assertNoErrors();
    kit.assertPublished("user.welcomed");
    kit.assertNotPublished("user.reminded");

    kit.advance(ofDays(3)).assertNoErrors();
    kit.assertPublished("user.reminded", new User("user@example.org"));
  }

  @Test
  void aUserWhoHasConfirmedIsLeftAlone() {
    JobResult result = TestJob.of(REMIND, USER).withSignal(CONFIRMED, true).run(Signups::remind);

    result.assertCompleted().assertNotPublished("user.reminded");
  }
}
