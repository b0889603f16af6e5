package dev.catbird.dashboard;

import dev.catbird.Catbird;
import dev.catbird.dashboard.internal.Site;
import dev.catbird.error.internal.Require;
import dev.catbird.http.Handler;
import dev.catbird.http.Request;
import dev.catbird.http.Response;

/**
 * Web pages that show an installation and let an operator change it. Mount it at any path, with an
 * adapter from {@code dev.catbird.http}. It needs no runtime and holds nothing to close.
 *
 * <p>It needs {@code gg.jte:jte-runtime} and {@code org.webjars.npm:htmx.org} on the class path.
 * Keep one for all visitors, because they share its costly reads.
 */
public final class Dashboard implements Handler {
  private final Site site;

  private Dashboard(Site site) {
    this.site = site;
  }

  /** A dashboard that hides nothing from those whom the rule admits. */
  public static Dashboard create(Catbird catbird, AccessRule rule) {
    return builder(catbird, rule).build();
  }

  /**
   * Begins a dashboard that can be given a title or a redactor.
   *
   * @throws NullPointerException without a rule: there is no default
   */
  public static Builder builder(Catbird catbird, AccessRule rule) {
    return new Builder(
        Require.present("The Catbird", catbird),
        Require.present("The dashboard's access rule", rule),
        "",
        Redactor.none());
  }

  /** Asks the access rule, and then serves the page or makes the change. */
  @Override
  public Response handle(Request request) {
    return site.answer(request);
  }

  /** A dashboard's settings. An immutable value; each {@code with…} returns a changed copy. */
  public static final class Builder {
    private final Catbird catbird;
    private final AccessRule rule;
    private final String title;
    private final Redactor redactor;

    private Builder(Catbird catbird, AccessRule rule, String title, Redactor redactor) {
      this.catbird = catbird;
      this.rule = rule;
      this.title = title;
      this.redactor = redactor;
    }

    /** A name on every page, such as "Production", to tell installations apart. */
    public Builder withTitle(String title) {
      return new Builder(catbird, rule, Require.name("The dashboard's title", title), redactor);
    }

    /** What to hide of payloads, outputs, headers, messages and errors. By default, nothing. */
    public Builder withRedactor(Redactor redactor) {
      return new Builder(catbird, rule, title, Require.present("The redactor", redactor));
    }

    /** Does not touch the database. */
    public Dashboard build() {
      return new Dashboard(new Site(catbird, rule, title, redactor));
    }
  }
}
