@import dev.catbird.dashboard.internal.MessagePage
@import dev.catbird.dashboard.internal.Text
@import dev.catbird.dashboard.internal.Visit
@param Visit v
@param MessagePage page
!{var message = page.message();}
@template.part.Layout(v = v, section = "stream", title = message.topic(), body = @`
  <div class="heading"><h1><a href="${v.link("/stream")}">Stream</a> ${message.topic()}</h1></div>
  <div class="columns">
    <div>
      @template.part.Value("Payload", v.redaction().message(message), v.link("/stream/" + message.position() + "/payload"))
      @if(page.headers().isPresent())
        @template.part.Value(title = "Headers", value = page.headers().get())
      @endif
    </div>
    <section class="card">
      <header><h2>Details</h2></header>
      <dl>
        <dt>Topic</dt>
        <dd><a href="${v.link("/stream").with("pattern", message.topic())}">${message.topic()}</a></dd>
        <dt>Position</dt>
        <dd>${Text.number(message.position())}</dd>
        <dt>Id</dt>
        <dd>${message.id()}</dd>
        @if(message.key().isPresent())
          <dt>Key</dt>
          <dd>${message.key().get()}</dd>
        @endif
        <dt>Published</dt>
        <dd>@template.part.Time(v, message.publishedAt(), true)</dd>
      </dl>
    </section>
  </div>
`)
