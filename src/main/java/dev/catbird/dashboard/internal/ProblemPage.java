package dev.catbird.dashboard.internal;

import dev.catbird.dashboard.internal.templates.JteProblemGenerated;
import dev.catbird.http.Response;

/** Says why a request was not served. */
public record ProblemPage(int status, String message) {
  public String heading() {
    return switch (status) {
      case 403 -> "Not allowed";
      case 404 -> "Not found";
      case 503 -> "Database unavailable";
      default -> "That did not work";
    };
  }

  Response render(Visit visit) {
    return Response.html(status, visit.html(JteProblemGenerated::render, this));
  }
}
