package dev.catbird.cli;

import dev.catbird.codec.Json;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.TestServer;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs operator commands on a test's schema. */
abstract class OperatorFixture {
  static final Queue MAIL = Queue.named("mail");
  static final JobType<Json> SEND = MAIL.jobType("send", Json.class).withMaxAttempts(1);

  @RegisterExtension final TestDatabase db = new TestDatabase();
  final Shell shell = new Shell(TestServer.jdbcUrl());

  Shell.Result run(String... args) {
    return shell.run(onSchema(args));
  }

  String[] onSchema(String... args) {
    return Stream.concat(Stream.of(args), Stream.of("--schema", db.schema()))
        .toArray(String[]::new);
  }

  JobStatus status(long id) {
    return db.catbird().jobStatus(id).orElseThrow();
  }

  long enqueue() {
    return db.catbird().enqueue(SEND, Json.of("{}")).id();
  }
}
