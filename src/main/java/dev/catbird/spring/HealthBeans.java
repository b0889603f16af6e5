package dev.catbird.spring;

import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.RuntimeHealth;
import dev.catbird.error.CatbirdException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;

/** The health indicator, whose types moved between Boot 3 and 4. */
final class HealthBeans {
  private static final String NAME = "catbirdHealthIndicator";
  private static final String OWN_SWITCH = "management.health.catbird.enabled";
  private static final String DEFAULT_SWITCH = "management.health.defaults.enabled";

  private HealthBeans() {}

  private record Report(String status, Map<String, Object> details) {
    /** Up if the schema can be read, and the runtime, if there is one, works. */
    static Report of(Catbird catbird, RuntimeLifecycle lifecycle) {
      Optional<RuntimeHealth> runtime = lifecycle.runtime().map(CatbirdRuntime::health);
      Map<String, Object> details = new LinkedHashMap<>();
      details.put("runtime", runtime.map(health -> health.state().name()).orElse("NONE"));
      Map<String, String> failures = new LinkedHashMap<>();
      runtime.ifPresent(
          health -> health.failures().forEach(each -> failures.put(each.part(), each.reason())));
      try {
        catbird.jobStatus(1);
      } catch (CatbirdException e) {
        failures.put("database", e.getMessage());
      }
      if (!failures.isEmpty()) {
        details.put("failures", failures);
        return new Report("DOWN", details);
      }
      boolean stopped = runtime.isPresent() && !runtime.get().isRunning();
      return new Report(stopped ? "OUT_OF_SERVICE" : "UP", details);
    }
  }

  @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
  @ConditionalOnSwitch({OWN_SWITCH, DEFAULT_SWITCH})
  static final class Boot3 {
    @Bean(NAME)
    @ConditionalOnMissingBean(name = NAME)
    org.springframework.boot.actuate.health.HealthIndicator indicator(
        Catbird catbird, RuntimeLifecycle lifecycle) {
      return () -> {
        Report report = Report.of(catbird, lifecycle);
        return org.springframework.boot.actuate.health.Health.status(report.status())
            .withDetails(report.details())
            .build();
      };
    }
  }

  @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
  @ConditionalOnSwitch({OWN_SWITCH, DEFAULT_SWITCH})
  static final class Boot4 {
    @Bean(NAME)
    @ConditionalOnMissingBean(name = NAME)
    HealthIndicator indicator(Catbird catbird, RuntimeLifecycle lifecycle) {
      return () -> {
        Report report = Report.of(catbird, lifecycle);
        return Health.status(report.status()).withDetails(report.details()).build();
      };
    }
  }
}
