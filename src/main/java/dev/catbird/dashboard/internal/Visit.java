package dev.catbird.dashboard.internal;

import dev.catbird.Catbird;
import dev.catbird.dashboard.Access;
import dev.catbird.http.Request;
import dev.catbird.http.Response;
import dev.catbird.job.JobState;
import gg.jte.html.HtmlInterceptor;
import gg.jte.html.HtmlTemplateOutput;
import gg.jte.html.OwaspHtmlTemplateOutput;
import gg.jte.output.StringOutput;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One request of one visitor: what every page and template needs to know of it. */
public final class Visit {
  /** A precompiled template. */
  interface Template<M> {
    void render(HtmlTemplateOutput out, HtmlInterceptor interceptor, Visit visit, M model);
  }

  private final Request request;
  private final Access access;
  private final String title;
  private final Readings readings;
  private final Assets assets;
  private final Redaction redaction;
  private final long began = System.nanoTime();
  private @Nullable Instant now;

  Visit(
      Request request,
      Access access,
      String title,
      Readings readings,
      Assets assets,
      Redaction redaction) {
    this.request = request;
    this.access = access;
    this.title = title;
    this.readings = readings;
    this.assets = assets;
    this.redaction = redaction;
  }

  public String title() {
    return title;
  }

  public boolean canChange() {
    return access == Access.FULL;
  }

  public Redaction redaction() {
    return redaction;
  }

  /** By the database's clock. */
  public Instant now() {
    if (now == null) {
      now = catbird().now();
    }
    return now;
  }

  /** Such as "3m ago" or "in 2h 10m". */
  public String relative(Instant time) {
    Duration since = Duration.between(time, now());
    if (since.abs().toSeconds() == 0) {
      return "now";
    }
    return since.isNegative() ? "in " + Text.duration(since.abs()) : Text.duration(since) + " ago";
  }

  /**
   * Seconds until the page asks again: longer for a costly one, so that none loads the database.
   */
  public long refreshAfter(int usual) {
    return Math.max(usual, Shared.restAfter(began).toSeconds());
  }

  public Optional<Notice.Shown> notice() {
    return Notice.of(request);
  }

  public Link link(String path) {
    return new Link(request.mountPath() + path, Map.of());
  }

  public Link asset(String name) {
    return link(assets.path(name));
  }

  public Link job(long id) {
    return link("/jobs/" + id);
  }

  public Link jobs(JobState state) {
    return link("/jobs").with("state", state);
  }

  public Link workflow(long id) {
    return link("/workflows/" + id);
  }

  public Link queue(String name) {
    return link("/queue").with("name", name);
  }

  Request request() {
    return request;
  }

  Catbird catbird() {
    return readings.catbird();
  }

  Readings readings() {
    return readings;
  }

  Inputs query() {
    return new Inputs(request::query);
  }

  Inputs form() {
    return new Inputs(request::form);
  }

  /** The number in a path such as {@code /jobs/17/payload}. */
  long id() {
    return Inputs.number("id", request.path().split("/", -1)[2]);
  }

  void requireFullAccess() {
    if (!canChange()) {
      throw new Rejection(403, "Your access is read-only.");
    }
  }

  <M> Response page(Template<M> template, M model) {
    return Response.html(200, html(template, model));
  }

  @SuppressWarnings("NullAway") // jte takes null for no interceptor, but its code does not say so.
  <M> String html(Template<M> template, M model) {
    StringOutput html = new StringOutput();
    template.render(new OwaspHtmlTemplateOutput(html), null, this, model);
    return html.toString();
  }
}
