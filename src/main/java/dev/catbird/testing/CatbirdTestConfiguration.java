package dev.catbird.testing;

import dev.catbird.Catbird;
import dev.catbird.RuntimeBuilder;
import dev.catbird.spring.CatbirdCustomizer;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/**
 * {@code @Import} this in a Spring Boot test. The application's {@link Catbird} bean then uses a
 * {@link TestSchema} that is dropped with the context, and its runtime is not started. A field
 * {@code @Autowired @RegisterExtension CatbirdExtension} gives each test a kit on the emptied
 * schema, which runs the application's handlers, consumers and schedules.
 */
public final class CatbirdTestConfiguration {
  private @Nullable TestSchema schema;

  CatbirdTestConfiguration() {}

  @Bean
  static BeanFactoryPostProcessor catbirdTestProperties(ConfigurableEnvironment environment) {
    return beans ->
        environment
            .getPropertySources()
            .addFirst(
                new MapPropertySource("catbirdTest", Map.of("catbird.runtime.enabled", "false")));
  }

  /** The builder alone knows which of the application's data sources was chosen. */
  @Bean
  CatbirdCustomizer catbirdTestCustomizer() {
    return this::useSchema;
  }

  @Bean
  synchronized TestSchema catbirdTestSchema(Catbird catbird) {
    if (schema == null) {
      throw new IllegalStateException(
          "The application builds its Catbird bean by itself, so it cannot be given a test schema. Build it from an injected Catbird.Builder.");
    }
    return schema;
  }

  @Bean
  CatbirdExtension catbirdExtension(
      TestSchema testSchema, Catbird catbird, ObjectProvider<RuntimeBuilder> runtime) {
    return CatbirdExtension.sharing(testSchema, catbird, runtime::getObject);
  }

  private synchronized void useSchema(Catbird.Builder builder) {
    if (schema == null) {
      schema = TestSchema.createFor(builder);
    }
    builder.withSchema(schema.name());
  }
}
