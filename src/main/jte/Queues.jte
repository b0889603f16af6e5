@import dev.catbird.dashboard.internal.QueuesPage
@import dev.catbird.dashboard.internal.Visit
@param Visit v
@param QueuesPage page
@template.part.Layout(v = v, section = "queues", title = "Queues", live = v.link("/queues").with("range", page.activity().range()), every = page.activity().isCounting() ? 2 : 5, body = @`
  <div class="heading">
    <h1>Queues</h1>
    @template.part.Ranges(v.link("/queues"), page.activity())
  </div>
  <section class="card">@template.part.QueueTable(v, page.queues(), page.activity(), true)</section>
  @template.part.Uncounted()
`)
