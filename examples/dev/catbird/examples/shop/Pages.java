package dev.catbird.examples.shop;

import dev.catbird.dashboard.Access;
import dev.catbird.dashboard.AccessRule;
import dev.catbird.dashboard.TokenRule;
import dev.catbird.wire.Renderer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** What the dashboard and wire need, beside the properties that turn them on. */
@Configuration
class Pages {
  @Bean
  AccessRule operators() {
    TokenRule rule = TokenRule.random(Access.FULL);
    System.out.println("The dashboard is at /catbird/" + rule.query());
    return rule;
  }

  @Bean
  Renderer renderer() {
    return Renderer.of(
        "order.invoiced",
        (match, html) -> html.element("p").text(match.last().payload(Order.class)));
  }
}
