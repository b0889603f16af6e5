package dev.catbird.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.lang.reflect.Parameter;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.ClassUtils;

/** What IDEs and the manual say of the properties is what the code binds. */
class MetadataTest {
  private static final Path METADATA =
      Path.of("src/main/resources/META-INF/spring-configuration-metadata.json");

  private record Property(String type, String byDefault) {}

  @Test
  void metadataHasEachPropertyWithItsTypeAndDefault() throws IOException {
    Map<String, Property> described = new TreeMap<>();
    for (JsonNode property : new ObjectMapper().readTree(METADATA.toFile()).get("properties")) {
      assertThat(property.path("description").asText()).isNotBlank();
      described.put(
          property.get("name").asText(),
          new Property(property.get("type").asText(), property.path("defaultValue").asText()));
    }
    described.remove("management.health.catbird.enabled");

    assertThat(described).isEqualTo(bound("catbird.", CatbirdProperties.class));
  }

  @Test
  void manualNamesEachProperty() throws IOException {
    Map<String, Property> all = bound("", CatbirdProperties.class);
    all.remove("queues");
    all.putAll(bound("", QueueProperties.class));

    assertThat(Files.readString(Path.of("docs/spring.md")))
        .contains(all.keySet().stream().map(name -> "`" + name + "`").toList());
  }

  private static Map<String, Property> bound(String prefix, Class<?> record) {
    Map<String, Property> properties = new TreeMap<>();
    RecordComponent[] components = record.getRecordComponents();
    for (int i = 0; i < components.length; i++) {
      Parameter parameter = record.getDeclaredConstructors()[0].getParameters()[i];
      String name = prefix + DataObjectPropertyName.toDashedForm(components[i].getName());
      DefaultValue byDefault = parameter.getAnnotation(DefaultValue.class);
      if (parameter.getType().isRecord()) {
        properties.putAll(bound(name + ".", parameter.getType()));
      } else {
        String type =
            parameter.getType().isPrimitive()
                ? ClassUtils.resolvePrimitiveIfNecessary(parameter.getType()).getName()
                : components[i].getGenericType().getTypeName().replace(" ", "");
        properties.put(
            name, new Property(type, byDefault == null ? "" : String.join(",", byDefault.value())));
      }
    }
    return properties;
  }
}
