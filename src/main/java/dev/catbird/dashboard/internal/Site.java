package dev.catbird.dashboard.internal;

import dev.catbird.Catbird;
import dev.catbird.dashboard.Access;
import dev.catbird.dashboard.AccessRule;
import dev.catbird.dashboard.Redactor;
import dev.catbird.error.DatabaseException;
import dev.catbird.error.NotFoundException;
import dev.catbird.error.PositionExpiredException;
import dev.catbird.error.SchemaException;
import dev.catbird.error.internal.Require;
import dev.catbird.http.Request;
import dev.catbird.http.Response;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Admits or refuses each request, and turns what goes wrong into a page. */
public final class Site {
  private static final Logger LOG = LoggerFactory.getLogger("dev.catbird.dashboard");

  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

  private final AccessRule rule;
  private final String title;
  private final Redactor redactor;
  private final Readings readings;
  private final Assets assets = Assets.load();

  public Site(Catbird catbird, AccessRule rule, String title, Redactor redactor) {
    this.rule = rule;
    this.title = title;
    this.redactor = redactor;
    this.readings = new Readings(catbird);
  }

  public Response answer(Request request) {
    return rule.signIn(request)
        .map(Site::uncached)
        .orElseGet(() -> admit(request))
        .withHeader("Content-Security-Policy", POLICY)
        .withHeader("Cross-Origin-Resource-Policy", "same-origin")
        // Not no-referrer, under which a browser sends a POST's origin as "null".
        .withHeader("Referrer-Policy", "same-origin");
  }

  private Response admit(Request request) {
    Access access = Require.present("The access rule's answer", rule.accessOf(request));
    if (access == Access.NONE) {
      return uncached(
          Response.text(
              403,
              "You have no access to this dashboard. Sign in, or open the link with its token."));
    }
    Visit visit =
        new Visit(request, access, title, readings, assets, new Redaction(redactor, access));
    return assets.find(request).orElseGet(() -> uncached(explained(visit)));
  }

  private Response explained(Visit visit) {
    boolean isChange = visit.request().method().equals("POST");
    try {
      return isChange ? change(visit) : Routes.answer(visit);
    } catch (Rejection e) {
      return problem(visit, e.status(), e);
    } catch (IllegalArgumentException e) {
      return problem(visit, 400, e);
    } catch (NotFoundException | PositionExpiredException e) {
      return problem(visit, 404, e);
    } catch (SchemaException e) {
      return problem(visit, 503, e);
    } catch (DatabaseException e) {
      // One line, because every open page asks again.
      LOG.warn("The dashboard could not use the database: {}", e.getMessage());
      String text = "The database did not answer, or refused. The server's log has the cause.";
      String outcome =
          " The change may have been made, whole or in part: look before repeating it.";
      return new ProblemPage(503, isChange ? text + outcome : text).render(visit);
    }
  }

  private Response change(Visit visit) {
    if (!isFromOwnPage(visit.request())) {
      throw new Rejection(403, "Changes are accepted only from the dashboard's own pages.");
    }
    visit.requireFullAccess();
    try {
      return Routes.answer(visit);
    } finally {
      readings.forget();
    }
  }

  /** Browsers set both headers themselves. They leave the first out on plain HTTP off loopback. */
  private static boolean isFromOwnPage(Request request) {
    String host = request.header("Host").orElse("");
    return request
        .header("Sec-Fetch-Site")
        .map("same-origin"::equals)
        .or(
            () ->
                request
                    .header("Origin")
                    .map(
                        origin ->
                            origin.equals("https://" + host)
                                || (!request.isSecure() && origin.equals("http://" + host))))
        .orElse(false);
  }

  private static Response problem(Visit visit, int status, RuntimeException cause) {
    return new ProblemPage(status, String.valueOf(cause.getMessage())).render(visit);
  }

  private static Response uncached(Response response) {
    return response.withHeader("Cache-Control", "no-store");
  }
}
