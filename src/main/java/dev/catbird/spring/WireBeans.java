package dev.catbird.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.Catbird;
import dev.catbird.wire.Renderer;
import dev.catbird.wire.Wire;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextClosedEvent;

/** Wire, where a property asks for it. */
@ConditionalOnSwitch(value = WireBeans.ENABLED, byDefault = false)
final class WireBeans {
  static final String ENABLED = "catbird.wire.enabled";

  @Bean
  @ConditionalOnMissingBean
  Wire catbirdWire(Catbird catbird, ObjectProvider<Renderer> renderers, CatbirdProperties all) {
    Misconfiguration.requireLibrary("Wire", "com.auth0:java-jwt", "com.auth0.jwt.JWT");
    Misconfiguration.requireLibrary("Wire", "gg.jte:jte-runtime", "gg.jte.Content");
    CatbirdProperties.Wire properties = all.wire();
    Renderer renderer = renderers.getIfAvailable();
    String secret = properties.secret();
    if (renderer == null || secret == null) {
      throw new Misconfiguration(
          "Wire is enabled, and has no " + (renderer == null ? "renderer." : "secret."),
          "Declare a Renderer bean, and set catbird.wire.secret to at least 32 random characters.");
    }
    return Misconfiguration.blame(
        "catbird.wire",
        () -> {
          Wire.Builder builder = Wire.builder(catbird, renderer, secret.getBytes(UTF_8));
          properties
              .acceptedSecrets()
              .forEach(old -> builder.withAcceptedSecret(old.getBytes(UTF_8)));
          return builder
              .withTokenLifetime(properties.tokenLifetime())
              .withHeartbeat(properties.heartbeat())
              .withMaxClients(properties.maxClients())
              .build();
        });
  }

  /** Ahead of the server's graceful shutdown, which would wait for the open event streams. */
  @Bean
  ApplicationListener<ContextClosedEvent> catbirdWireCloser(Wire wire, ApplicationContext context) {
    return event -> {
      if (event.getApplicationContext().equals(context)) {
        wire.close();
      }
    };
  }
}
