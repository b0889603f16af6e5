package dev.catbird.examples.testing;

import static dev.catbird.examples.testing.Signups.WELCOME;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.Catbird;
import dev.catbird.examples.testing.Signups.User;
import dev.catbird.job.Job;
import dev.catbird.spring.CatbirdAutoConfiguration;
import dev.catbird.spring.HandleJob;
import dev.catbird.support.TestServer;
import dev.catbird.testing.CatbirdExtension;
import dev.catbird.testing.CatbirdTestConfiguration;
import dev.catbird.testing.TestKit;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;

@DirtiesContext // So that the schema is dropped while the test server is still there.
@SpringBootTest(
    properties = {
      "spring.main.web-application-type=none",
      "spring.main.banner-mode=off",
      "spring.main.log-startup-info=false"
    })
@Import(CatbirdTestConfiguration.class)
class SpringSignupsTest {
  @Autowired @RegisterExtension CatbirdExtension extension;
  @Autowired SignupService signups;

  @Test
  void aUserWhoDoesNotConfirmIsReminded(TestKit kit) {
    signups.signUp("user@example.org");

    kit.advance(ofDays(3)).assertNoErrors();

    kit.assertPublished("user.reminded", new User("user@example.org"));
  }

  // Boot would set up logging anew, under the other tests that run in this JVM.
  @BeforeAll
  static void leaveLoggingAlone() {
    System.setProperty(LoggingSystem.SYSTEM_PROPERTY, LoggingSystem.NONE);
  }

  @RepeatedTest(2)
  void eachTestStartsEmptyAndNothingRunsByItself(TestKit kit) {
    kit.assertNotEnqueued(WELCOME);
    kit.assertNotPublished("#");
    assertThat(kit.catbird().runtimes()).isEmpty();

    signups.signUp("user@example.org");

    assertThat(kit.runDue().assertNoErrors().attempts()).hasSize(1);
  }

  @Test
  @Transactional
  void aTransactionalTestCanAssertButNotRun(TestKit kit) {
    signups.signUp("user@example.org");

    kit.assertEnqueued(WELCOME, new User("user@example.org"));
    assertThatIllegalStateException().isThrownBy(kit::runDue);
  }

  static class SignupService {
    private final Catbird catbird;

    SignupService(Catbird catbird) {
      this.catbird = catbird;
    }

    @Transactional
    public void signUp(String email) {
      Signups.signUp(catbird, email);
    }

    @Transactional
    @HandleJob(value = "welcome", declaredIn = Signups.class)
    public void welcome(Job<User> job) {
      Signups.welcome(job);
    }

    @HandleJob(value = "remind", declaredIn = Signups.class)
    public void remind(Job<User> job) {
      Signups.remind(job);
    }
  }

  @SpringBootConfiguration
  @EnableTransactionManagement
  @ImportAutoConfiguration(CatbirdAutoConfiguration.class)
  @Import(SignupService.class)
  static class Application {
    @Bean
    HikariDataSource dataSource() {
      HikariDataSource pool = new HikariDataSource();
      pool.setJdbcUrl(TestServer.jdbcUrl());
      pool.setMaximumPoolSize(3);
      return pool;
    }

    @Bean
    JdbcTransactionManager transactionManager(DataSource dataSource) {
      return new JdbcTransactionManager(dataSource);
    }
  }
}
