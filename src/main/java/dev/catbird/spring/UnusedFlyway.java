package dev.catbird.spring;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.AnnotatedBeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.type.MethodMetadata;
import org.springframework.util.ClassUtils;

/**
 * Takes Boot's Flyway beans out of an application that shows no sign of using Flyway, and so has it
 * only through Catbird. Boot would otherwise write a history table into its schema, or refuse to
 * start because that schema is not empty.
 *
 * <p>It is no auto-configuration, because it must also work in test slices and with Catbird turned
 * off. It runs once all beans are declared, because migrations can be beans.
 */
final class UnusedFlyway implements BeanDefinitionRegistryPostProcessor {
  private static final Pattern BOOTS_CONFIGURATION =
      Pattern.compile("org\\.springframework\\.boot\\..*\\.Flyway(Endpoint)?AutoConfiguration.*");

  /** Migrations, in SQL or Java, and callbacks. Liquibase may have other files in that place. */
  private static final Pattern SCRIPT =
      Pattern.compile("([VUB]\\d.*|R)__.*|V\\d.*\\.sql|(before|after)\\w+\\.sql");

  private static final List<String> FLYWAY_TYPES =
      List.of(
          "org.flywaydb.core.api.migration.JavaMigration",
          "org.flywaydb.core.api.callback.Callback");

  private static final List<String> BOOT_PACKAGES =
      List.of(
          "org.springframework.boot.autoconfigure.flyway.",
          "org.springframework.boot.flyway.autoconfigure.");

  private static final List<String> BOOT_TYPES =
      List.of(
          "FlywayConfigurationCustomizer", "FlywayMigrationStrategy", "FlywayMigrationInitializer");

  private final ConfigurableApplicationContext context;

  private UnusedFlyway(ConfigurableApplicationContext context) {
    this.context = context;
  }

  @Override
  public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
    if (isBoots("flyway") && !hasProperties() && !hasBeans() && !hasScripts()) {
      Stream.of("flyway", "flywayInitializer", "flywayEndpoint")
          .filter(this::isBoots)
          .forEach(registry::removeBeanDefinition);
      LoggerFactory.getLogger(UnusedFlyway.class)
          .info(
              "Boot's Flyway set-up is off, because the application has no migrations of its own. spring.flyway.enabled=true turns it on.");
    }
  }

  private boolean isBoots(String name) {
    ConfigurableListableBeanFactory beans = context.getBeanFactory();
    MethodMetadata method =
        beans.containsBeanDefinition(name)
                && beans.getBeanDefinition(name) instanceof AnnotatedBeanDefinition definition
            ? definition.getFactoryMethodMetadata()
            : null;
    return method != null && BOOTS_CONFIGURATION.matcher(method.getDeclaringClassName()).matches();
  }

  private boolean hasProperties() {
    return !Binder.get(context.getEnvironment())
        .bind("spring.flyway", Bindable.mapOf(String.class, Object.class))
        .orElseGet(Map::of)
        .isEmpty();
  }

  private boolean hasBeans() {
    ClassLoader loader = context.getClassLoader();
    Stream<String> bootTypes =
        BOOT_PACKAGES.stream().flatMap(prefix -> BOOT_TYPES.stream().map(prefix::concat));
    return Stream.concat(FLYWAY_TYPES.stream(), bootTypes)
        .filter(type -> ClassUtils.isPresent(type, loader))
        .map(type -> ClassUtils.resolveClassName(type, loader))
        .flatMap(type -> Arrays.stream(context.getBeanNamesForType(type, true, false)))
        .anyMatch(name -> !isBoots(name));
  }

  private boolean hasScripts() {
    try {
      return Arrays.stream(context.getResources("classpath*:db/migration/**"))
          .map(resource -> Objects.toString(resource.getFilename(), ""))
          .anyMatch(SCRIPT.asMatchPredicate());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** As a bean, the processor runs after the configuration classes have been read. */
  static final class Initializer
      implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    @Override
    public void initialize(ConfigurableApplicationContext context) {
      context
          .getBeanFactory()
          .registerSingleton(UnusedFlyway.class.getName(), new UnusedFlyway(context));
    }
  }
}
