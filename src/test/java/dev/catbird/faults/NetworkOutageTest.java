package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.RuntimeBuilder;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.stream.Subscription;
import dev.catbird.support.Sql;
import dev.catbird.support.TcpProxy;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class NetworkOutageTest {
  private static final JobType<Void> JOB = Leases.QUEUE.jobType("job");

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @Test
  void listenerThatDiesWithoutAResetIsReplacedWhileWorkGoesOn() {
    Catbird sender = db.catbird();
    TcpProxy proxy = db.closeLater(new TcpProxy());
    // Heartbeats travel on the listening connection, so this strikes once it is up and running.
    Future<Void> died = proxy.failOn("SET expires_at", TcpProxy.Fault.SILENCE_AFTER_REPLY);
    WakeUpProbe probe = new WakeUpProbe(db.newPool(config -> config.setJdbcUrl(proxy.jdbcUrl())));
    db.start(db.newCatbird(probe.dataSource()).runtime().handle(JOB, job -> {}));
    Wait.until(died::isDone);

    Jobs.runOne(sender, JOB);

    probe.awaitWakeUp(sender, JOB);
  }

  @Test
  void consumerGoesOnWhenTheReplyToItsAcknowledgementNeverComes() {
    Catbird sender = db.catbird();
    TcpProxy proxy = db.closeLater(new TcpProxy());
    Future<Void> lost = proxy.failOn("cb_acknowledge", TcpProxy.Fault.SILENCE_INSTEAD_OF_REPLY);
    Set<String> topics = ConcurrentHashMap.newKeySet();
    db.start(
        db.newCatbird(db.newPool(config -> config.setJdbcUrl(proxy.jdbcUrl())))
            .runtime()
            .consume(
                Subscription.fromOldest("all", "#").withClaimDuration(Leases.CLAIM),
                messages -> messages.forEach(message -> topics.add(message.topic()))));
    sender.publish("before", 1);
    Wait.until(lost::isDone);

    sender.publish("after", 2);

    Wait.untilAsserted(() -> assertThat(topics).containsExactlyInAnyOrder("before", "after"));
  }

  @Test
  void handlerGivesUpItsSlotWhenTheReplyToItsCommitNeverComes() {
    Catbird sender = db.catbird();
    JobType<Void> type =
        Leases.QUEUE.withConcurrency(1).withClaimDuration(Duration.ofSeconds(1)).jobType("alone");
    TcpProxy proxy = db.closeLater(new TcpProxy());
    Future<Void> lost = proxy.failOn("INTO effects", TcpProxy.Fault.SILENCE_INSTEAD_OF_REPLY);
    db.execute("CREATE TABLE effects (job bigint)");
    String write = "INSERT INTO effects VALUES (?)";
    String schema = db.query(String.class, "SELECT current_schema()::text").get(0);
    db.start(
        db.newCatbird(db.newPool(config -> config.setJdbcUrl(proxy.jdbcUrl())))
            .runtime()
            .handleInTransaction(
                type,
                (job, tx) -> {
                  Sql.execute(tx, "SELECT set_config('search_path', quote_ident(?), true)", schema);
                  Sql.execute(tx, write, job.id());
                  assertThat(tx.getNetworkTimeout()).as("the handler's own limit").isZero();
                }));
    long first = sender.enqueue(type.job()).id();
    Wait.until(lost::isDone);

    long second = sender.enqueue(type.job()).id();

    Jobs.awaitCompleted(sender, second);
    Jobs.awaitCompleted(sender, first);
    assertThat(db.query(Long.class, "SELECT job FROM effects"))
        .containsExactlyInAnyOrder(first, second);
  }

  @Test
  void liveProcessKeepsItsJobsAfterAnOutageLongerThanItsClaims() {
    Catbird catbird = db.catbird();
    Queue queue = Leases.QUEUE.withClaimDuration(Duration.ofSeconds(4));
    Recorder recorder = new Recorder();
    CountDownLatch mayEnd = new CountDownLatch(1);
    Function<TcpProxy, RuntimeBuilder> runtimeBehind =
        proxy ->
            db.newCatbird(db.newPool(config -> config.setJdbcUrl(proxy.jdbcUrl())))
                .runtime()
                .queue(queue)
                .withListener(recorder)
                .handle(JOB, job -> mayEnd.await());
    TcpProxy toOwner = db.closeLater(new TcpProxy());
    TcpProxy toRival = db.closeLater(new TcpProxy());
    long id = catbird.enqueue(JOB.job()).id();
    db.start(runtimeBehind.apply(toOwner));
    recorder.awaitStarted(1);
    db.start(runtimeBehind.apply(toRival));

    toOwner.cut();
    // So that the rival has seen the database before the outage, as a running process would have.
    Leases.awaitTakeoverRound(db);
    toRival.cut();
    db.advanceClock(Duration.ofMinutes(10));
    // The rival is back first, and finds the owner's claim long expired.
    toRival.restore();
    Leases.awaitTakeoverRound(db);
    toOwner.restore();

    Wait.until(
        () -> db.queryLong("SELECT count(*) FROM cb_workers WHERE expires_at > cb_now()") == 2);
    mayEnd.countDown();
    Jobs.awaitUntroubled(catbird, List.of(id));
    assertThat(recorder.startedIds()).containsExactly(id);
  }
}
