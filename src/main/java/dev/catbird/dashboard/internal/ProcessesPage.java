package dev.catbird.dashboard.internal;

import dev.catbird.dashboard.internal.templates.JteProcessesGenerated;
import dev.catbird.http.Response;
import dev.catbird.job.ProcessStatus;
import java.util.List;

/** The processes that have a runtime. */
public record ProcessesPage(List<ProcessStatus> processes) {
  static Response show(Visit visit) {
    return visit.page(
        JteProcessesGenerated::render, new ProcessesPage(visit.readings().processes()));
  }
}
