package dev.catbird.kit;

import dev.catbird.Catbird;
import dev.catbird.job.JobState;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.support.TestServer;
import dev.catbird.testing.CatbirdExtension;
import dev.catbird.testing.TestKit;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A kit for each test, got as a user gets it. */
abstract class KitFixture {
  static final Queue WORK = Queue.named("work");
  static final JobType<String> TASK = WORK.jobType("task", String.class);
  static final JobType<String> OTHER = Queue.named("other").jobType("other", String.class);

  @RegisterExtension static final CatbirdExtension KITS = CatbirdExtension.on(TestServer.jdbcUrl());

  final List<String> ran = new ArrayList<>();
  TestKit kit;
  Catbird catbird;

  @BeforeEach
  void takeKit(TestKit given, Catbird its) {
    kit = given;
    catbird = its;
  }

  JobState state(long id) {
    return catbird.jobStatus(id).orElseThrow().state();
  }
}
