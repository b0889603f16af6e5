@import dev.catbird.dashboard.internal.ProcessesPage
@import dev.catbird.dashboard.internal.Text
@import dev.catbird.dashboard.internal.Visit
@import dev.catbird.job.ProcessStatus
@param Visit v
@param ProcessesPage page
@template.part.Layout(v = v, section = "processes", title = "Processes", live = v.link("/processes"), body = @`
  <div class="heading"><h1>Processes</h1></div>
  @for(ProcessStatus process : page.processes())
    <section class="card">
      <header>
        <h2>${process.name()} <span class="badge ${process.isAlive() ? "completed" : "failed"}">${process.isAlive() ? "Alive" : "Silent"}</span></h2>
        <small>heartbeat @template.part.Time(v, process.lastHeartbeat())</small>
      </header>
      <dl>
        <dt>Running</dt>
        <dd>${Text.plural(process.queues().values().stream().mapToLong(Long::longValue).sum(), "job")}</dd>
        <dt>Queues</dt>
        <dd>
          @for(var queue : process.queues().entrySet())
            <a class="chip" href="${v.queue(queue.getKey())}">${queue.getKey()} <b class="${queue.getValue() == 0 ? "zero" : "running toned"}" title="Running jobs">${Text.number(queue.getValue())}</b></a>
          @else
            <span class="soft">None</span>
          @endfor
        </dd>
        <dt>Subscriptions</dt>
        <dd>
          @for(String name : process.subscriptions())
            <a class="chip" href="${v.link("/subscriptions")}">${name}</a>
          @else
            <span class="soft">None</span>
          @endfor
        </dd>
      </dl>
    </section>
  @else
    <section class="card">@template.part.Empty("processes", "No process is running", "A process appears here while a runtime in it serves a queue or a subscription. Pullers do not.")</section>
  @endfor
`)
