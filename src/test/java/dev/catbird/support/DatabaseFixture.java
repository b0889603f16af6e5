package dev.catbird.support;

import dev.catbird.Catbird;
import dev.catbird.job.JobStatus;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A base for test classes: a database for each test, and short ways to ask about it. */
public abstract class DatabaseFixture {
  @RegisterExtension protected final TestDatabase db = new TestDatabase();

  protected Catbird catbird() {
    return db.catbird();
  }

  /** A Catbird that shares only the database with {@link #catbird}. */
  protected Catbird otherProcess() {
    catbird();
    return db.newCatbird(db.pool());
  }

  protected JobStatus status(long id) {
    return catbird().jobStatus(id).orElseThrow();
  }

  protected JobStatus awaitJob(long id) {
    return catbird().awaitJob(id, Wait.LIMIT);
  }

  protected long rows(String table) {
    return db.queryLong("SELECT count(*) FROM " + table);
  }
}
