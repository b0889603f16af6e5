@import dev.catbird.dashboard.internal.StateCounts
@import dev.catbird.dashboard.internal.Text
@import dev.catbird.dashboard.internal.Visit
@import dev.catbird.dashboard.internal.WorkflowsPage
@import dev.catbird.job.JobState
@import dev.catbird.job.WorkflowSelection
@import dev.catbird.job.WorkflowSummary
@import java.time.Duration
@param Visit v
@param WorkflowsPage page
@template.part.Layout(v = v, section = "workflows", title = "Workflows", live = page.paging().self(), body = @`
  <div class="heading"><h1>Workflows</h1></div>
  <nav class="tabs" aria-label="Selections">
    @for(WorkflowSelection selection : WorkflowSelection.values())
      <a href="${v.link("/workflows").with("show", selection)}" aria-current="${selection == page.selection() ? "true" : null}">${Text.label(selection)}</a>
    @endfor
  </nav>
  <section class="card">
    @if(page.workflows().isEmpty())
      @template.part.Empty("workflows", "No workflows here", "A workflow begins when a job adds others or waits for a signal, or when a graph is enqueued.")
    @else
      <table>
        <thead>
        <tr><th>Workflow</th><th>State</th><th class="wide">Jobs completed</th><th class="number wide">Begun</th><th class="number wider">Duration</th></tr>
        </thead>
        <tbody>
        @for(WorkflowSummary workflow : page.workflows())
          !{var counts = StateCounts.of(workflow);}
          <tr>
            <td class="main">
              <a class="name" href="${v.workflow(workflow.id())}">${workflow.parts().get(0).type()} <small>#${workflow.id()}</small></a>
              @if(!workflow.awaitedSignals().isEmpty())
                <small class="line waiting toned">waits for signal ${String.join(", ", workflow.awaitedSignals())}</small>
              @endif
            </td>
            <td>@template.part.State(workflow.state())</td>
            <td class="wide">
              @if(workflow.isExact())
                <span class="metered"><span>@template.part.Meter(counts = counts)</span> <small>${counts.of(JobState.COMPLETED)} of ${counts.total()}</small></span>
              @else
                <small>over 500 jobs</small>
              @endif
            </td>
            <td class="number wide soft">@template.part.Time(v, workflow.createdAt())</td>
            <td class="number wider soft">${Text.duration(Duration.between(workflow.createdAt(), workflow.endedAt().orElse(v.now())))}</td>
          </tr>
        @endfor
        </tbody>
      </table>
    @endif
  </section>
  @template.part.Pager(paging = page.paging())
`)
