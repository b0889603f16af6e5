@import dev.catbird.dashboard.internal.Alert
@import dev.catbird.dashboard.internal.OverviewPage
@import dev.catbird.dashboard.internal.Text
@import dev.catbird.dashboard.internal.Visit
@param Visit v
@param OverviewPage page
@template.part.Layout(v = v, section = "overview", title = "Overview", live = v.link("/").with("range", page.activity().range()), every = page.activity().isCounting() ? 2 : 5, body = @`
  <div class="heading">
    <h1>Overview</h1>
    @template.part.Ranges(v.link("/"), page.activity())
  </div>
  <ul class="card alerts" aria-label="What needs attention">
    @for(Alert alert : page.alerts().subList(0, Math.min(8, page.alerts().size())))
      <li class="${alert.severe() ? "failed" : "retried"}"><a href="${alert.link()}">@template.part.Icon("alert")<span><b>${alert.subject()}</b> ${alert.text()}</span></a></li>
    @endfor
    @if(page.alerts().size() > 8)
      <li><p>and ${Text.number(page.alerts().size() - 8)} more</p></li>
    @elseif(page.alerts().isEmpty())
      <li class="completed"><p>@template.part.Icon("check")Nothing needs attention.</p></li>
    @endif
  </ul>
  @template.part.Vitals(v.link("/jobs"), page.queues(), page.activity())
  <section class="card">@template.part.QueueTable(v, page.queues(), page.activity(), false)</section>
`)
