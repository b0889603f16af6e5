package dev.catbird.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.catbird.Catbird;
import dev.catbird.error.SchemaException;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.job.Storage;
import dev.catbird.support.TestDatabase;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StorageChoiceTest {
  private static final JobType<Void> WORK = Queue.named("work").jobType("work");

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @ParameterizedTest
  @EnumSource(names = "LOGGED", mode = EnumSource.Mode.EXCLUDE)
  void schemaKeepsItsModeUntilItIsRemoved(Storage storage) {
    db.closeLater(builder().withStorage(storage).build()).migrate();
    Catbird any = db.closeLater(builder().build());
    Catbird other = db.closeLater(builder().withStorage(Storage.LOGGED).build());

    any.migrate();
    assertThat(any.jobStatus(any.enqueue(WORK.job()).id())).isPresent();
    assertThatExceptionOfType(SchemaException.class)
        .isThrownBy(() -> other.enqueue(WORK.job()))
        .withMessageContaining("has %s storage, and LOGGED was asked for", storage);
    assertThatExceptionOfType(SchemaException.class).isThrownBy(other::migrate);

    any.forceMigrateDownTo(0);
    assertThat(
            db.query(
                String.class,
                """
                SELECT relname::text FROM pg_class WHERE relnamespace = ?::regnamespace
                UNION ALL SELECT proname FROM pg_proc WHERE pronamespace = ?::regnamespace""",
                db.schema(),
                db.schema()))
        .isEmpty();
  }

  private Catbird.Builder builder() {
    return Catbird.builder(db.pool()).withSchema(db.schema());
  }
}
