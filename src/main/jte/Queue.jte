@import dev.catbird.dashboard.internal.QueuePage
@import dev.catbird.dashboard.internal.Text
@import dev.catbird.dashboard.internal.Visit
@param Visit v
@param QueuePage page
!{var queue = page.queue();}
!{var limits = queue.limits();}
!{var jobs = v.link("/jobs").with("queue", queue.name());}
@template.part.Layout(v = v, section = "queues", title = queue.name(), live = v.queue(queue.name()).with("range", page.activity().range()), every = page.activity().isCounting() ? 2 : 5, body = @`
  <div class="heading">
    <h1><a href="${v.link("/queues")}">Queues</a> ${queue.name()} @template.part.QueueState(queue)</h1>
    @template.part.Ranges(v.queue(queue.name()), page.activity())
    @if(v.canChange())
      @template.part.Post(v.link(queue.isPaused() ? "/queue/resume" : "/queue/pause").with("name", queue.name()), queue.isPaused() ? "Resume" : "Pause", queue.isPaused() ? "primary" : null)
    @endif
  </div>
  @template.part.Vitals(jobs, page.only(), page.activity())
  <div class="halves">
    <section class="card">
      <header><h2>Details</h2><a href="${jobs}">All its jobs</a></header>
      <dl>
        <dt>Job types</dt>
        <dd>
          @for(String type : queue.types())
            <a class="chip" href="${jobs.with("type", type)}">${type}</a>
          @else
            <span class="soft">None declared</span>
          @endfor
        </dd>
        <dt>Processes</dt>
        <dd>
          @for(String process : queue.processes())
            <a class="chip" href="${v.link("/processes")}">${process}</a>
          @else
            <span class="soft">No runtime serves it</span>
          @endfor
        </dd>
        <dt>Limits in force</dt>
        <dd>${Text.limits(limits)}</dd>
        <dt>Declared limits</dt>
        <dd>${Text.limits(queue.declaredLimits())}</dd>
      </dl>
    </section>
    @if(v.canChange())
      <form class="card" method="post" action="${v.link("/queue/limits").with("name", queue.name())}">
        <header><h2>Limits <small>across all processes</small></h2></header>
        <div class="body fields">
          <label>At once <input type="number" name="concurrency" min="1" placeholder="No limit" value="${QueuePage.field(limits.globalConcurrency())}"></label>
          <label>At once per key <input type="number" name="per-key" min="1" placeholder="No limit" value="${QueuePage.field(limits.keyConcurrency())}"></label>
          <label>Starts per period <input type="number" name="rate" min="1" placeholder="No limit" value="${QueuePage.field(limits.rate())}"></label>
          <label>Period in seconds <input type="number" name="period" min="0.001" step="0.001" value="${limits.rate().isPresent() ? Text.seconds(limits.ratePeriod()) : "1"}"></label>
        </div>
        <footer>
          <button class="primary">Set limits</button>
          <button formnovalidate formaction="${v.link("/queue/reset").with("name", queue.name())}">Use the declared ones</button>
        </footer>
      </form>
    @endif
  </div>
`)
