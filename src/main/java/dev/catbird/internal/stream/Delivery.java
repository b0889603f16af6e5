package dev.catbird.internal.stream;

import dev.catbird.error.CatbirdException;
import dev.catbird.internal.client.Enqueuer;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.client.StoredMessage;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Envelope;
import dev.catbird.internal.store.FrameworkTransaction;
import dev.catbird.internal.store.HandlerTransaction;
import dev.catbird.internal.store.Inserts;
import dev.catbird.internal.store.JobInserts;
import dev.catbird.internal.store.JobRow;
import dev.catbird.internal.store.Session;
import dev.catbird.internal.store.Sessions;
import dev.catbird.internal.store.StoredType;
import dev.catbird.internal.store.StreamReads;
import dev.catbird.internal.wake.Wakeups;
import dev.catbird.job.JobInterceptor;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.TransactionRunner;
import dev.catbird.stream.Message;
import dev.catbird.stream.MessagesHandler;
import dev.catbird.stream.Subscription;
import dev.catbird.stream.TransactionalMessagesHandler;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;

/** What a subscription does with its next messages, before or together with acknowledging them. */
public sealed interface Delivery {
  /** One batch on its way. */
  interface Batch {
    Installation installation();

    StreamReads.Scan scan();

    Subscription subscription();

    /** Moves the cursor past the batch, or throws if it is no longer this consumer's to move. */
    void acknowledge(Session session);

    /** What must be torn down if the consumer is given up on. */
    void onAbandon(Runnable tearDown);

    default List<Message> messages() {
      return StoredMessage.all(scan(), installation().payloads());
    }
  }

  void deliver(Batch batch) throws Exception;

  /** Delivers inside the interceptors, or throws. A batch that they kept back has failed. */
  default void deliverThrough(List<JobInterceptor> interceptors, Batch batch) throws Exception {
    Subscription subscription = batch.subscription();
    if (interceptors.isEmpty() || this instanceof Jobs) {
      deliver(batch);
      return;
    }
    List<Message> messages = batch.messages();
    AtomicBoolean acknowledged = new AtomicBoolean();
    JobInterceptor.Chain chain =
        () -> {
          deliver(batch);
          acknowledged.set(true);
        };
    for (int i = interceptors.size() - 1; i >= 0; i--) {
      JobInterceptor interceptor = interceptors.get(i);
      JobInterceptor.Chain rest = chain;
      chain = () -> interceptor.interceptMessages(subscription, messages, rest);
    }
    chain.proceed();
    if (!acknowledged.get()) {
      throw new CatbirdException(
          subscription
              + ": an interceptor returned although the consumer had not handled the batch. Call chain.proceed(), and let what it throws pass.");
    }
  }

  /** Calls the handler, then acknowledges: at least once. */
  record Plain(MessagesHandler handler) implements Delivery {
    @Override
    public void deliver(Batch batch) throws Exception {
      handler.handle(batch.messages());
      Thread.interrupted();
      // No interrupt ends the wait for a reply, and heartbeats would keep the subscription here.
      Duration patience = batch.subscription().claimDuration();
      batch.installation().database().impatient(patience, patience).perform(batch::acknowledge);
    }
  }

  /** Commits the handler's writes with the cursor: exactly once. */
  record Transactional(TransactionalMessagesHandler handler) implements Delivery {
    @Override
    public void deliver(Batch batch) throws Exception {
      Duration patience = batch.subscription().claimDuration();
      try (HandlerTransaction tx =
          new HandlerTransaction(batch.installation().database(), patience)) {
        batch.onAbandon(tx::abort);
        handler.handle(batch.messages(), tx.connection());
        tx.commitWith(batch::acknowledge);
      }
    }
  }

  /** Writes the cursor in a framework's transaction, with the handler's writes: exactly once. */
  record InFramework(TransactionRunner runner, MessagesHandler handler) implements Delivery {
    @Override
    public void deliver(Batch batch) throws Exception {
      FrameworkTransaction.run(
          batch.installation().database(),
          runner,
          tx -> {
            batch.onAbandon(tx::abort);
            handler.handle(batch.messages());
            Thread.interrupted();
            tx.sessions().perform(batch::acknowledge);
          });
    }
  }

  /** Commits a job for each message with the cursor. The jobs share the messages' bodies. */
  record Jobs(JobType<?> type, boolean ordered) implements Delivery {
    @Override
    public void deliver(Batch batch) {
      // A row that shares a message takes only the job's options, so this job needs no payload.
      NewJob<Void> job = StoredType.of(type).declare(Void.class).job();
      List<JobRow> rows =
          batch.scan().found().stream().map(found -> row(job, found.envelope())).toList();
      Wakeups wakeups = batch.installation().wakeups();
      Database database = batch.installation().database().impatient(Duration.ofSeconds(60));
      OptionalLong sender = wakeups.forJobs(database, rows);
      Inserts.Added added =
          database.atomically(
              session -> {
                batch.acknowledge(session);
                return JobInserts.add(Sessions.within(session), rows, List.of(), sender);
              });
      Enqueuer.wake(wakeups, database, rows, added.now());
    }

    private JobRow row(NewJob<?> job, Envelope message) {
      return new JobRow(
          ordered && message.key() != null ? job.withOrderingKey(message.key()) : job,
          null,
          message);
    }
  }
}
