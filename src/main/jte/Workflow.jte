@import dev.catbird.dashboard.internal.JobAction
@import dev.catbird.dashboard.internal.StateCounts
@import dev.catbird.dashboard.internal.Text
@import dev.catbird.dashboard.internal.Visit
@import dev.catbird.dashboard.internal.WorkflowDetails
@import dev.catbird.job.JobState
@import java.time.Duration
@param Visit v
@param WorkflowDetails page
!{var workflow = page.workflow();}
!{var counts = StateCounts.of(workflow);}
!{var jobs = v.link("/jobs").with("workflow", workflow.id());}
!{String name = workflow.parts().get(0).type();}
@template.part.Layout(v = v, section = "workflows", title = name + " #" + workflow.id(), live = workflow.state() == JobState.COMPLETED ? null : v.workflow(workflow.id()), every = 2, body = @`
  <div class="heading">
    <h1><a href="${v.link("/workflows")}">Workflows</a> ${name} <small>#${workflow.id()}</small> @template.part.State(workflow.state())</h1>
    @if(v.canChange() && counts.of(JobState.FAILED) > 0)
      <a class="button primary" href="${v.link("/jobs/confirm").with("workflow", workflow.id()).with("state", JobState.FAILED).with("action", JobAction.RETRY).with("all", 1)}">Retry failed jobs…</a>
    @endif
    @if(v.canChange() && !workflow.state().isFinal())
      <a class="button" href="${v.link("/workflows/" + workflow.id() + "/confirm")}">Cancel…</a>
    @endif
  </div>
  @for(String signal : workflow.awaitedSignals().stream().limit(10).toList())
    <div class="notice waiting signal">
      <p>
        Waiting for signal <b>${signal}</b>.
        @if(page.deadline(signal).isPresent())
          Its deadline is @template.part.Time(v, page.deadline(signal).get()).
        @endif
      </p>
      @if(v.canChange())
        <form class="inline" method="post" action="${v.link("/workflows/" + workflow.id() + "/signal")}">
          <input type="hidden" name="name" value="${signal}">
          <input name="value" placeholder="Its value, as JSON" aria-label="The signal's value, as JSON" autocomplete="off" required>
          <button>Send</button>
        </form>
      @endif
    </div>
  @endfor
  <section class="card">
    <header>
      <h2>${Text.plural(counts.total(), "job")} <small>begun @template.part.Time(v, workflow.createdAt())${workflow.endedAt().map(end -> ", took " + Text.duration(Duration.between(workflow.createdAt(), end))).orElse("")}</small></h2>
      <p class="legend">
        @for(StateCounts.Stretch stretch : counts.stretches())
          <a class="${Text.slug(stretch.state())}" href="${jobs.with("state", stretch.state())}"><b>${Text.number(stretch.jobs())}</b> ${Text.slug(stretch.state())}</a>
        @endfor
      </p>
    </header>
    @template.part.Drawing(v, workflow.id(), page.graph())
    @if(page.large())
      <p class="foot">So large a workflow is drawn by type${page.jobs().size() < workflow.parts().size() ? ": the first " + page.jobs().size() + " of " + workflow.parts().size() : ""}. A box leads to its jobs.</p>
    @endif
  </section>
  <section class="card">
    <header><h2>${page.large() ? "The first job of each type" : "Jobs"}</h2><a href="${jobs}">Filter its jobs</a></header>
    @template.part.JobTable(v = v, jobs = page.jobs())
  </section>
`)
