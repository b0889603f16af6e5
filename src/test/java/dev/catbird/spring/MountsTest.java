package dev.catbird.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.dashboard.Access;
import dev.catbird.dashboard.AccessRule;
import dev.catbird.wire.Grant;
import dev.catbird.wire.Renderer;
import dev.catbird.wire.Wire;
import java.nio.charset.StandardCharsets;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.web.servlet.ServletRegistrationBean;

/** The dashboard and wire are mounted on request, and never without their guards. */
class MountsTest extends SpringFixture {
  private static final String SECRET = "s".repeat(32);
  private static final Renderer RENDERER = Renderer.of("#", (match, html) -> html.text("news"));
  private static final AccessRule NOBODY = request -> Access.NONE;

  private WebApplicationContextRunner web() {
    return new WebApplicationContextRunner()
        .withConfiguration(AUTO_CONFIGURATIONS)
        .withPropertyValues("catbird.schema=" + db.schema())
        .withBean(DataSource.class, () -> pool(true));
  }

  private WebApplicationContextRunner both() {
    return web()
        .withBean(AccessRule.class, () -> NOBODY)
        .withBean(Renderer.class, () -> RENDERER)
        .withPropertyValues(
            "catbird.dashboard.enabled=true",
            "catbird.wire.enabled=true",
            "catbird.wire.secret=" + SECRET);
  }

  @Test
  void nothingIsMountedUnasked() {
    web()
        .withBean(AccessRule.class, () -> NOBODY)
        .run(context -> assertThat(context).doesNotHaveBean(ServletRegistrationBean.class));
  }

  @Test
  void pathsAndSecretsComeFromTheProperties() {
    String old = "o".repeat(32);
    both()
        .withPropertyValues(
            "catbird.dashboard.path=/ops/jobs", "catbird.wire.accepted-secrets=" + old)
        .run(
            context -> {
              assertThat(context.getBeansOfType(ServletRegistrationBean.class).values())
                  .flatMap(ServletRegistrationBean::getUrlMappings)
                  .containsExactlyInAnyOrder("/ops/jobs/*", "/wire/*");
              try (Wire earlier =
                  Wire.create(catbird(), RENDERER, old.getBytes(StandardCharsets.UTF_8))) {
                Grant grant = Grant.of("news");
                assertThat(context.getBean(Wire.class).verify(earlier.token(grant)))
                    .isEqualTo(grant);
              }
            });
    assertThat(db.logs().warnings()).isEmpty();
  }

  @Test
  void whatIsMissingOrWrongStopsStartUp() {
    assertRefused(
        web().withPropertyValues("catbird.dashboard.enabled=true"), "Declare an AccessRule bean");
    assertRefused(web().withPropertyValues("catbird.wire.enabled=true"), "no renderer");
    assertRefused(
        both().withPropertyValues("catbird.wire.secret=short"), "32", "Correct catbird.wire");
    assertRefused(both().withPropertyValues("catbird.wire.path=/"), "catbird.wire.path is \"/\"");
    assertRefused(both().withPropertyValues("catbird.wire.path=/catbird"), "both at /catbird");
  }

  @Test
  void applicationWithoutServletsIsWarned() {
    application()
        .withBean(AccessRule.class, () -> NOBODY)
        .withPropertyValues("catbird.dashboard.enabled=true")
        .run(context -> assertThat(context).hasNotFailed());
    assertThat(db.logs().warnings()).singleElement().asString().contains("not mounted");
  }
}
