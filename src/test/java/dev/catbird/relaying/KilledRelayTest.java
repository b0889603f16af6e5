package dev.catbird.relaying;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.relay.Outbox;
import dev.catbird.relay.Relay;
import dev.catbird.relay.Route;
import dev.catbird.relay.WebhookPublisher;
import dev.catbird.support.ChildJvm;
import dev.catbird.support.Wait;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KilledRelayTest extends RelayFixture {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void nothingIsLostOrReorderedWhenTheRelayAndTheReceiverAreKilled(boolean inBundles)
      throws Exception {
    Receiver receiver = receiver();
    // The receiver takes only so many, so that each kill falls in the middle of deliveries.
    Semaphore allowed = new Semaphore(100);
    receiver.answer(
        (request, exchange) -> {
          allowed.acquire();
          return 200;
        });
    Relay successor = setUp(hook(receiver.url(), inBundles));
    fill(20, 1, 15);
    ChildJvm child =
        db.closeLater(ChildJvm.start(Child.class, db.schema(), receiver.url(), "" + inBundles));
    Wait.until(allowed::hasQueuedThreads);

    child.kill();
    fill(20, 16, 30);
    allowed.release(200);
    successor.start();
    Wait.until(() -> receiver.accepted().size() == 300 && allowed.hasQueuedThreads());
    receiver.stop();
    Wait.until(() -> db.queryLong("SELECT count(*) FROM cb_job_errors") > 0);
    allowed.release(10_000);
    receiver.start();

    Arrival.awaitAllInOrder(receiver::accepted, 20, 30);
    awaitNothingLeft();
    assertThat(receiver.accepted()).hasSizeGreaterThan(600);
    assertThat(successor.deadLetters().list(0, 1)).isEmpty();
  }

  private static Route hook(String url, boolean inBundles) {
    Sink sink = new Sink();
    sink.check(WebhookPublisher.to(url));
    return route("hook", sink.publisher(inBundles)).withClaimDuration(Duration.ofSeconds(2));
  }

  public static final class Child {
    public static void main(String[] arguments) {
      HikariDataSource pool = new HikariDataSource();
      pool.setJdbcUrl(System.getenv("DATABASE_URL"));
      builder(pool, arguments[0], hook(arguments[1], Boolean.parseBoolean(arguments[2])))
          .from(Outbox.table(arguments[0] + ".outbox").withBatchSize(100))
          .build()
          .start();
    }
  }
}
