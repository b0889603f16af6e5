@import dev.catbird.dashboard.internal.JobAction
@import dev.catbird.dashboard.internal.JobDetails
@import dev.catbird.dashboard.internal.Text
@import dev.catbird.dashboard.internal.Visit
@import dev.catbird.job.Wait
@import java.util.Set
@param Visit v
@param JobDetails page
!{var job = page.job();}
@template.part.Layout(v = v, section = "jobs", title = job.type() + " #" + job.id(), live = job.state().isFinal() ? null : v.job(job.id()), every = 2, body = @`
  <div class="heading">
    <h1><a href="${v.link("/jobs")}">Jobs</a> ${job.type()} <small>#${job.id()}</small> @template.part.State(job.state())</h1>
    @if(v.canChange())
      @for(JobAction action : JobAction.on(Set.of(job.state())))
        <form method="${action.isDestructive() ? "get" : "post"}" action="${v.link(action.isDestructive() ? "/jobs/confirm" : "/jobs/change")}">
          <input type="hidden" name="id" value="${job.id()}">
          <input type="hidden" name="single" value="1">
          <button class="${action.isDestructive() ? null : "primary"}" name="action" value="${Text.slug(action)}">${Text.label(action)}${action.isDestructive() ? "…" : ""}</button>
        </form>
      @endfor
    @endif
  </div>
  <div class="columns">
    <div>
      @if(!job.waitsFor().isEmpty())
        <p class="notice waiting">
          Waiting for <b>${Text.waits(job)}</b>.
          @if(job.waitsFor().get(0) instanceof Wait.ForKey key)
            It is the turn of <a href="${v.job(key.job())}">#${key.job()}</a>.
          @endif
          @if(job.waitsFor().get(job.waitsFor().size() - 1) instanceof Wait.ForSignal signal && signal.deadline().isPresent())
            It runs without the signal @template.part.Time(v, signal.deadline().get()).
          @endif
          @template.part.JobLinks(v, job.waitsFor().stream().filter(Wait.ForJob.class::isInstance).map(wait -> ((Wait.ForJob) wait).job()).toList())
        </p>
      @endif
      @if(job.progress().isPresent())
        <section class="card">
          <header><h2>Progress <small>${v.redaction().note(job)}</small></h2><b>${Math.round(job.progress().get().fraction() * 100)}%</b></header>
          <div class="body"><progress class="large" value="${job.progress().get().fraction()}" aria-label="Progress"></progress></div>
        </section>
      @endif
      @if(!job.errors().isEmpty())
        <section class="card">
          <header><h2>Errors <small>the latest first</small></h2></header>
          @for(int i = job.errors().size() - 1; i >= 0; i--)
            !{var error = job.errors().get(i);}
            !{String attempt = error.attempt() == 0 ? "Not run" : "Attempt " + error.attempt();}
            !{boolean latest = i == job.errors().size() - 1;}
            @template.part.Trace("error-" + i, v.redaction().error(job.type(), error.text()), attempt + " · " + Text.time(error.failedAt()), latest)
          @endfor
        </section>
      @endif
      @template.part.Value("Payload", page.payload(), v.link("/jobs/" + job.id() + "/payload"))
      @if(page.output().isPresent())
        @template.part.Value("Output", page.output().get(), v.link("/jobs/" + job.id() + "/output"))
      @endif
      @if(page.headers().isPresent())
        @template.part.Value(title = "Headers", value = page.headers().get())
      @endif
    </div>
    <section class="card">
      <header><h2>Details</h2></header>
      <dl>
        <dt>Queue</dt>
        <dd><a href="${v.queue(job.queue())}">${job.queue()}</a></dd>
        <dt>Type</dt>
        <dd><a href="${v.link("/jobs").with("queue", job.queue()).with("type", job.type())}">${job.type()}</a></dd>
        <dt>Attempts</dt>
        <dd>${job.attempts()}</dd>
        <dt>Priority</dt>
        <dd>${job.priority()}</dd>
        <dt>Created</dt>
        <dd>@template.part.Time(v, job.createdAt(), true)</dd>
        <dt>Due</dt>
        <dd>@template.part.Time(v, job.dueAt(), true)</dd>
        @if(job.endedAt().isPresent())
          <dt>Ended</dt>
          <dd>@template.part.Time(v, job.endedAt().get(), true)</dd>
        @endif
        @if(job.process().isPresent())
          <dt>Process</dt>
          <dd><a href="${v.link("/processes")}">${job.process().get()}</a></dd>
        @endif
        @for(String key : job.orderingKey().or(job::concurrencyKey).stream().toList())
          <dt>${job.orderingKey().isPresent() ? "Ordering key" : "Concurrency key"}</dt>
          <dd><a href="${v.link("/jobs").with("key", key)}">${key}</a></dd>
        @endfor
        @if(job.position().isPresent())
          <dt>Message</dt>
          <dd><a href="${v.link("/stream/" + job.position().getAsLong())}">at ${Text.number(job.position().getAsLong())}</a></dd>
        @endif
        <dt>Workflow</dt>
        <dd><a href="${v.workflow(job.workflowId())}">#${job.workflowId()}</a></dd>
        @if(!job.dependencies().isEmpty())
          <dt>After</dt>
          <dd>@template.part.JobLinks(v, job.dependencies())</dd>
        @endif
      </dl>
    </section>
  </div>
`)
