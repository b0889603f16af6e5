package dev.catbird.spring;

import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/**
 * Gives a Spring Boot application a {@code Catbird} bean on its {@code DataSource}, and a runtime
 * for the handlers, consumers and schedules among its beans.
 */
@AutoConfiguration
@ConditionalOnSwitch("catbird.enabled")
@Import(CoreBeans.class)
public final class CatbirdAutoConfiguration {
  static final String SPRING_JDBC = "org.springframework.jdbc.datasource.ConnectionHolder";

  CatbirdAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingClass(SPRING_JDBC)
  static BeanFactoryPostProcessor catbirdNeedsJdbc() {
    return beans -> {
      throw new Misconfiguration(
          "Catbird needs a DataSource and Spring's JDBC support, which is not on the class path.",
          "Add spring-boot-starter-jdbc and set spring.datasource.url, or set catbird.enabled=false.");
    };
  }
}
