@import dev.catbird.dashboard.internal.Alert
@import dev.catbird.dashboard.internal.OverviewPage
@import dev.catbird.dashboard.internal.Text
@import dev.catbird.dashboard.internal.Visit
@param Visit v
@param OverviewPage page
!{var self = v.link("/").with("range", page.activity().range()).with("alerts", page.allAlerts() ? "all" : "");}
!{int hidden = page.alerts().size() - page.shownAlerts().size();}
@template.part.Layout(v = v, section = "overview", title = "Overview", live = self, every = page.activity().isCounting() ? 2 : 5, body = @`
  <div class="heading">
    <h1>Overview</h1>
    @template.part.Ranges(self, page.activity())
  </div>
  <ul class="card alerts" aria-label="What needs attention">
    @for(Alert alert : page.shownAlerts())
      <li class="${alert.severe() ? "failed" : "retried"}"><a href="${alert.link()}">@template.part.Icon("alert")<span><b>${alert.subject()}</b> ${alert.text()}</span></a></li>
    @endfor
    @if(hidden > 0)
      <li><a href="${self.with("alerts", "all")}">and ${Text.number(hidden)} more</a></li>
    @elseif(page.alerts().isEmpty())
      <li class="completed"><p>@template.part.Icon("check")Nothing needs attention.</p></li>
    @endif
  </ul>
  @template.part.Vitals(v.link("/jobs"), page.queues(), page.activity())
  <section class="card">@template.part.QueueTable(v, page.queues(), page.activity(), false)</section>
`)
