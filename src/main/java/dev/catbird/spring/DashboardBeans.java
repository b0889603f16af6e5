package dev.catbird.spring;

import dev.catbird.Catbird;
import dev.catbird.dashboard.AccessRule;
import dev.catbird.dashboard.Dashboard;
import dev.catbird.dashboard.Redactor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** The dashboard, where a property asks for it. */
@ConditionalOnSwitch(value = DashboardBeans.ENABLED, byDefault = false)
final class DashboardBeans {
  static final String ENABLED = "catbird.dashboard.enabled";

  @Bean
  @ConditionalOnMissingBean
  Dashboard catbirdDashboard(
      Catbird catbird,
      ObjectProvider<AccessRule> rules,
      ObjectProvider<Redactor> redactor,
      CatbirdProperties properties) {
    Misconfiguration.requireLibrary("The dashboard", "gg.jte:jte-runtime", "gg.jte.Content");
    AccessRule rule = rules.getIfAvailable();
    if (rule == null) {
      throw new Misconfiguration(
          "The dashboard is enabled, and nothing says who may use it.",
          "Declare an AccessRule bean, or set " + ENABLED + "=false.");
    }
    Dashboard.Builder builder =
        Dashboard.builder(catbird, rule).withRedactor(redactor.getIfAvailable(Redactor::none));
    String title = properties.dashboard().title();
    return title == null
        ? builder.build()
        : Misconfiguration.blame("catbird.dashboard.title", () -> builder.withTitle(title)).build();
  }
}
