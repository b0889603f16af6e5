@import dev.catbird.dashboard.internal.SubscriptionsPage
@import dev.catbird.dashboard.internal.Text
@import dev.catbird.dashboard.internal.Visit
@import dev.catbird.stream.CursorStatus
@param Visit v
@param SubscriptionsPage page
@template.part.Layout(v = v, section = "subscriptions", title = "Subscriptions", live = page.paging().self(), body = @`
  <div class="heading"><h1>Subscriptions</h1></div>
  <section class="card">
    @if(page.cursors().isEmpty())
      @template.part.Empty("subscriptions", "No subscriptions yet", "Consumers, triggers and named cursors appear here, with how far behind the stream they are.")
    @else
      <table>
        <thead>
        <tr><th>Name</th><th>State</th><th class="wide">Process</th><th class="number wider">Position</th><th class="number" title="Messages after its position, whether they match or not">Lag</th></tr>
        </thead>
        <tbody>
        @for(CursorStatus cursor : page.cursors())
          <tr>
            <td class="main">
              <b>${cursor.name()}</b>
              <small class="line">
                @for(String pattern : cursor.patterns())
                  <a href="${v.link("/stream").with("pattern", pattern)}"><code>${pattern}</code></a>
                @endfor
              </small>
            </td>
            <td>
              @if(cursor.failures() > 0)
                <span class="badge failed">Failing</span>
              @elseif(cursor.holder().isPresent())
                <span class="badge completed">Consuming</span>
              @elseif(cursor.isSubscription())
                <span class="badge retried">Stopped</span>
              @else
                <span class="badge cancelled">Cursor</span>
              @endif
            </td>
            <td class="wide"><a class="plain short" href="${v.link("/processes")}" hidden="${cursor.holder().isEmpty()}">${cursor.holder().orElse("")}</a></td>
            <td class="number wider soft">${Text.number(cursor.position())}</td>
            <td class="number ${cursor.lag() == 0 ? "zero" : cursor.failures() > 0 ? "failed toned" : ""}">${Text.number(cursor.lag())}</td>
          </tr>
          @if(cursor.error().isPresent() || !cursor.failedJobs().isEmpty())
            <tr class="more">
              <td colspan="5">
                @if(cursor.error().isPresent())
                  @template.part.Trace("error-" + cursor.name(), v.redaction().error(cursor.name(), cursor.error().get()), Text.plural(cursor.failures(), "failure") + " in a row", false)
                @endif
                @if(!cursor.failedJobs().isEmpty())
                  <p class="body">Messages that ran out of attempts: @template.part.JobLinks(v, cursor.failedJobs())</p>
                @endif
              </td>
            </tr>
          @endif
        @endfor
        </tbody>
      </table>
    @endif
  </section>
  @template.part.Pager(paging = page.paging())
`)
