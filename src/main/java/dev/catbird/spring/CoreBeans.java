package dev.catbird.spring;

import static org.springframework.beans.factory.config.BeanDefinition.SCOPE_PROTOTYPE;

import dev.catbird.Catbird;
import dev.catbird.RuntimeBuilder;
import dev.catbird.error.SchemaException;
import dev.catbird.job.SendInterceptor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;

/**
 * The {@link Catbird} bean and its runtime. Like the classes that it imports it is no {@code
 * Configuration}, so that no component scan picks it up ahead of the application's beans.
 */
@ConditionalOnClass(name = CatbirdAutoConfiguration.SPRING_JDBC)
@EnableConfigurationProperties(CatbirdProperties.class)
@Import({
  HealthBeans.Boot3.class,
  HealthBeans.Boot4.class,
  Instrumentation.Metrics.class,
  Instrumentation.Tracing.class,
  DashboardBeans.class,
  WireBeans.class,
  Mounts.class
})
final class CoreBeans {
  private static final Logger LOG = LoggerFactory.getLogger(CatbirdAutoConfiguration.class);
  private static final String BUILDER = "catbirdBuilder";

  @Bean
  static TransactionWatch catbirdTransactionWatch() {
    return new TransactionWatch();
  }

  // Lazy, since an application with a Catbird bean of its own may have no DataSource to choose.
  @Bean
  @Lazy
  ChosenDataSource catbirdChosenDataSource(
      ListableBeanFactory beans, CatbirdProperties properties) {
    return ChosenDataSource.of(beans, "catbird.data-source", properties.dataSource());
  }

  @Bean
  @Lazy
  SpringTransaction catbirdTransaction(ChosenDataSource dataSource, CatbirdProperties properties) {
    return new SpringTransaction(dataSource.layers(), properties.allowForeignTransactions());
  }

  @Bean(BUILDER)
  @Scope(SCOPE_PROTOTYPE)
  Catbird.Builder catbirdBuilder(
      ListableBeanFactory beans,
      CatbirdProperties properties,
      ChosenDataSource dataSource,
      SpringTransaction transaction) {
    Catbird.Builder builder =
        Catbird.builder(dataSource.pool())
            .withCurrentTransaction(transaction)
            .withCodec(Codecs.choose(beans, properties.mapper()));
    Misconfiguration.blame("catbird.schema", () -> builder.withSchema(properties.schema()));
    if (properties.storage() != null) {
      builder.withStorage(properties.storage());
    }
    Misconfiguration.blame(
        "catbird.max-payload-size",
        () -> builder.withMaxPayloadSize(Math.toIntExact(properties.maxPayloadSize().toBytes())));
    beans.getBeanProvider(Instrumentation.class).forEach(each -> each.instrument(builder));
    beans.getBeanProvider(SendInterceptor.class).orderedStream().forEach(builder::withInterceptor);
    beans
        .getBeanProvider(CatbirdCustomizer.class)
        .orderedStream()
        .forEach(customizer -> customizer.customize(builder));
    return builder;
  }

  /**
   * After the application's own migrations: its Flyway would refuse a schema that Catbird's tables
   * had made non-empty, and it may be what creates them.
   */
  @Bean
  @Lazy(false)
  @ConditionalOnMissingBean
  @DependsOnDatabaseInitialization
  Catbird catbird(Catbird.Builder builder, CatbirdProperties properties) {
    Catbird catbird = builder.build();
    if (properties.migrate()) {
      catbird.migrate();
    } else {
      requireSchema(catbird);
    }
    return catbird;
  }

  private static void requireSchema(Catbird catbird) {
    try {
      catbird.jobStatus(1);
    } catch (SchemaException e) {
      throw new Misconfiguration(
          "catbird.migrate is false. " + e.getMessage(),
          "Migrate before the application starts, correct catbird.schema, or set catbird.migrate=true.",
          e);
    }
  }

  /** Warnings and not refusals: a worker or a test may share the web nodes' properties. */
  @Bean
  SmartInitializingSingleton catbirdWarnings(
      ConfigurableListableBeanFactory beans, CatbirdProperties properties) {
    return () -> {
      if (beans.getDependentBeans(BUILDER).length == 0) {
        LOG.warn(
            "The application's own Catbird bean joins no Spring transaction, and ignores the catbird.* properties. Build it from an injected Catbird.Builder, or replace it with a CatbirdCustomizer.");
      }
      if ((properties.dashboard().enabled() || properties.wire().enabled())
          && !beans.containsBean(Mounts.class.getName())) {
        LOG.warn("The dashboard and wire are not mounted, because this is no servlet application.");
      }
    };
  }

  /** For tests that drive the runtime by hand, and so there when it is turned off too. */
  @Bean
  @Scope(SCOPE_PROTOTYPE)
  RuntimeBuilder catbirdRuntimeBuilder(ConfigurableListableBeanFactory beans) {
    return RuntimeAssembly.of(beans).builder();
  }

  @Bean
  RuntimeLifecycle catbirdRuntimeLifecycle(
      ConfigurableListableBeanFactory beans, CatbirdProperties properties) {
    return new RuntimeLifecycle(beans, properties.runtime().enabled());
  }
}
