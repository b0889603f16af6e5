package dev.catbird.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.support.DatabaseFixture;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.jdbc.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.JdbcTemplateAutoConfiguration;
import org.springframework.boot.autoconfigure.transaction.TransactionAutoConfiguration;
import org.springframework.boot.test.context.runner.AbstractApplicationContextRunner;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.NestedExceptionUtils;

/** Application contexts with Catbird on the test's schema, which is also the search path. */
abstract class SpringFixture extends DatabaseFixture {
  static final Queue MAIL = Queue.named("mail");
  static final JobType<String> NOTE = MAIL.jobType("note", String.class);

  static final AutoConfigurations AUTO_CONFIGURATIONS =
      AutoConfigurations.of(
          CatbirdAutoConfiguration.class,
          DataSourceTransactionManagerAutoConfiguration.class,
          JdbcTemplateAutoConfiguration.class,
          TransactionAutoConfiguration.class);

  ApplicationContextRunner withoutDataSource() {
    return new ApplicationContextRunner()
        .withConfiguration(AUTO_CONFIGURATIONS)
        .withPropertyValues("catbird.schema=" + db.schema());
  }

  ApplicationContextRunner application() {
    return withoutDataSource().withBean("dataSource", DataSource.class, () -> pool(true));
  }

  DataSource pool(boolean autoCommit) {
    return db.newPool(
        config -> {
          config.setSchema(db.schema());
          config.setAutoCommit(autoCommit);
          config.setIsolateInternalQueries(true);
        });
  }

  /** The committed payloads, as JSON, oldest first. */
  List<String> payloads() {
    return db.query(String.class, "SELECT payload::text FROM cb_messages ORDER BY id");
  }

  static void assertRefused(
      AbstractApplicationContextRunner<?, ?, ?> application, String... phrases) {
    application.run(
        context -> {
          assertThat(context).hasFailed();
          StringBuilder said = new StringBuilder();
          Throwable failure = context.getStartupFailure();
          said.append(failure).append(NestedExceptionUtils.getMostSpecificCause(failure));
          assertThat(said).contains(phrases);
        });
  }
}
