package dev.catbird.spring;

import dev.catbird.dashboard.Dashboard;
import dev.catbird.http.Handler;
import dev.catbird.http.ServletAdapter;
import dev.catbird.wire.Wire;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.util.regex.Pattern;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.security.web.csrf.CsrfFilter;

/** Mounts the dashboard and wire as servlets, behind the application's filters. */
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
final class Mounts {
  private static final Pattern PATH = Pattern.compile("(/[\\w~-][\\w.~-]*)+");

  @Bean
  @ConditionalOnSwitch(value = DashboardBeans.ENABLED, byDefault = false)
  ServletRegistrationBean<ServletAdapter> catbirdDashboardServlet(
      Dashboard dashboard, CatbirdProperties properties) {
    String path = properties.dashboard().path();
    if (properties.wire().enabled() && properties.wire().path().equals(path)) {
      throw new Misconfiguration(
          "The dashboard and wire are both at " + path + ".",
          "Change catbird.dashboard.path or catbird.wire.path.");
    }
    return mount(dashboard, "catbird.dashboard.path", path);
  }

  /** The dashboard's forms carry no token, since it refuses cross-site requests itself. */
  @Bean
  @ConditionalOnClass(name = "org.springframework.security.web.csrf.CsrfFilter")
  @ConditionalOnSwitch(value = DashboardBeans.ENABLED, byDefault = false)
  FilterRegistrationBean<Filter> catbirdDashboardCsrfExemption(CatbirdProperties properties) {
    String pattern = properties.dashboard().path() + "/*";
    FilterRegistrationBean<Filter> filter = new FilterRegistrationBean<>();
    filter.setFilter(
        (request, response, chain) -> {
          // Another servlet may be mapped below the dashboard's path.
          if (request instanceof HttpServletRequest http
              && http.getHttpServletMapping().getPattern().equals(pattern)) {
            CsrfFilter.skipRequest(http);
          }
          chain.doFilter(request, response);
        });
    filter.addUrlPatterns(pattern);
    filter.setOrder(Ordered.HIGHEST_PRECEDENCE);
    return filter;
  }

  @Bean
  @ConditionalOnSwitch(value = WireBeans.ENABLED, byDefault = false)
  ServletRegistrationBean<ServletAdapter> catbirdWireServlet(
      Wire wire, CatbirdProperties properties) {
    return mount(wire, "catbird.wire.path", properties.wire().path());
  }

  private static ServletRegistrationBean<ServletAdapter> mount(
      Handler handler, String property, String path) {
    if (!PATH.matcher(path).matches()) {
      throw new Misconfiguration(
          "%s is \"%s\", which is no path to mount at.".formatted(property, path),
          "Give one such as /ops/jobs: with a slash before each segment, and no wildcard.");
    }
    ServletRegistrationBean<ServletAdapter> servlet =
        new ServletRegistrationBean<>(new ServletAdapter(handler), path + "/*");
    servlet.setAsyncSupported(true);
    return servlet;
  }
}
