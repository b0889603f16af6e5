@import dev.catbird.dashboard.internal.StreamPage
@import dev.catbird.dashboard.internal.Text
@import dev.catbird.dashboard.internal.Visit
@import dev.catbird.stream.Message
@param Visit v
@param StreamPage page
@template.part.Layout(v = v, section = "stream", title = "Stream", live = page.paging().after().isPresent() ? null : page.paging().first(), every = 2, body = @`
  <div class="heading">
    <h1>Stream <small>${Text.plural(page.last() - page.oldest() + 1, "message")} kept</small></h1>
    <form class="inline" action="${v.link("/stream")}">
      <input type="search" name="pattern" placeholder="Topics, such as order.*.paid" aria-label="Topic pattern" value="${page.pattern()}" size="28">
      <button>Filter</button>
    </form>
  </div>
  <section class="card">
    @if(page.messages().isEmpty())
      @template.part.Empty("stream", page.pattern().isEmpty() ? "No messages yet" : "No recent messages match", page.pattern().isEmpty() ? "Messages appear here as they are published." : "In a pattern, * is one segment and a final # is any number of them.")
    @else
      <table class="stacked dense">
        <thead>
        <tr><th class="number">Position</th><th>Topic</th><th class="wider">Key</th><th>Payload</th><th class="number">Published</th></tr>
        </thead>
        <tbody>
        @for(Message message : page.messages())
          <tr>
            <td class="number soft">${Text.number(message.position())}</td>
            <td><a class="name short" href="${v.link("/stream/" + message.position())}">${message.topic()}</a></td>
            <td class="wider soft"><span class="short">${message.key().orElse("")}</span></td>
            <td class="main"><code class="line">${v.redaction().message(message).preview()}</code></td>
            <td class="number wide soft">@template.part.Time(v, message.publishedAt())</td>
          </tr>
        @endfor
        </tbody>
      </table>
    @endif
  </section>
  @template.part.Pager(page.paging(), "Back to the live tail", "Older")
`)
