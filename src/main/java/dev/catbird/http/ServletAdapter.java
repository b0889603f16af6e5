package dev.catbird.http;

import dev.catbird.error.internal.Require;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.MappingMatch;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/**
 * A {@link Handler} as a Jakarta servlet. Map it to a path such as {@code /ops/*}. For event
 * streams, it and every filter before it must be registered with async support.
 */
public final class ServletAdapter extends HttpServlet {
  private final transient Handler handler;

  /** A servlet that gives every request to this handler, whatever its method. */
  public ServletAdapter(Handler handler) {
    this.handler = Require.present("The handler", handler);
  }

  @Override
  protected void service(HttpServletRequest in, HttpServletResponse out)
      throws IOException, ServletException {
    Response response = Dispatch.answer(handler, () -> read(in));
    Response.Events events = response.stream();
    if (events != null && !in.isAsyncSupported()) {
      throw new ServletException(
          "An event stream needs async support. Call setAsyncSupported(true) on the registration"
              + " of this servlet, and of every filter before it.");
    }
    out.setStatus(response.status());
    response.headers().forEach(header -> out.addHeader(header.getKey(), header.getValue()));
    if (events == null) {
      out.setContentLength(response.body().length);
      out.getOutputStream().write(response.body());
    } else if (!in.getMethod().equals("HEAD")) {
      ServletOutlet.start(in.startAsync(in, out), out.getOutputStream()).open(events);
    }
  }

  private static Request read(HttpServletRequest in) throws IOException, Refusal {
    Map<String, List<String>> headers = new HashMap<>();
    for (String name : Collections.list(in.getHeaderNames())) {
      headers.put(name.toLowerCase(Locale.ROOT), Collections.list(in.getHeaders(name)));
    }
    // The default servlet's own path is the whole path.
    boolean atRoot = in.getHttpServletMapping().getMappingMatch() == MappingMatch.DEFAULT;
    Fields query = Fields.decode(in.getQueryString());
    return new Request(
        in.getMethod(),
        new Request.Target(
            in.getContextPath() + (atRoot ? "" : Request.Target.encode(in.getServletPath())),
            atRoot ? in.getServletPath() : Objects.requireNonNullElse(in.getPathInfo(), ""),
            query),
        form(in, query),
        new Fields(headers),
        new Request.Client(in.getUserPrincipal(), in.isSecure(), in));
  }

  /** From the parameters, because a filter that has looked at one has used up the body. */
  private static Fields form(HttpServletRequest in, Fields query) throws IOException, Refusal {
    if (!Fields.isForm(in.getMethod(), in.getContentType())) {
      return Fields.NONE;
    }
    Fields.requireFormSize(in.getContentLengthLong());
    if (in.getCharacterEncoding() == null) {
      in.setCharacterEncoding("UTF-8");
    }
    Map<String, List<String>> form = new HashMap<>();
    long size = 0;
    for (Map.Entry<String, String[]> parameter : in.getParameterMap().entrySet()) {
      String name = parameter.getKey();
      // The container lists the query's values first.
      List<String> values =
          List.of(parameter.getValue()).stream().skip(query.all(name).size()).toList();
      form.put(name, values);
      size += values.stream().mapToLong(value -> name.length() + value.length()).sum();
    }
    // A chunked form states no length.
    Fields.requireFormSize(size);
    return new Fields(form);
  }
}
