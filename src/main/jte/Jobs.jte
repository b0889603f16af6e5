@import dev.catbird.dashboard.internal.JobAction
@import dev.catbird.dashboard.internal.JobsPage
@import dev.catbird.dashboard.internal.Text
@import dev.catbird.dashboard.internal.Visit
@import dev.catbird.job.JobState
@import java.util.List
@import java.util.Set
@param Visit v
@param JobsPage page
!{var query = page.query();}
!{var list = query.at(v.link("/jobs"));}
!{var actions = v.canChange() ? JobAction.on(query.filter().states()) : List.<JobAction>of();}
@template.part.Layout(v = v, section = "jobs", title = "Jobs", live = page.deep() ? null : page.paging().self(), body = @`
  <div class="heading"><h1>Jobs</h1></div>
  <nav id="states" class="tabs" aria-label="States" data-scroll>
    <a href="${list.with("state", "")}" aria-current="${query.get("state").isEmpty() ? "true" : null}">All</a>
    @for(JobState state : JobState.values())
      <a class="${Text.slug(state)}" href="${list.with("state", state)}" aria-current="${query.isOnly(state) ? "true" : null}">
        ${Text.label(state)}
        @if(query.isPlain())
          !{var count = page.covered().count(state);}
          <span class="${count.value() == 0 ? "zero" : "toned"}">${Text.count(count)}</span>
        @endif
      </a>
    @endfor
  </nav>
  <form class="filters" action="${v.link("/jobs")}">
    <input type="hidden" name="state" value="${query.get("state")}">
    @for(String name : List.of("Queue", "Type"))
      !{String field = name.toLowerCase(java.util.Locale.ROOT);}
      <label>${name}
        <select name="${field}">
          <option value="">Any</option>
          @for(String choice : page.choices(field))
            <option value="${choice}" selected="${choice.equals(query.get(field))}">${choice}</option>
          @endfor
        </select>
      </label>
    @endfor
    <label>Key <input name="key" placeholder="Any" value="${query.get("key")}"></label>
    <label>Workflow <input name="workflow" inputmode="numeric" placeholder="Any" value="${query.get("workflow")}"></label>
    <label class="time">From (UTC) <input type="datetime-local" name="from" value="${query.get("from")}"></label>
    <label class="time">Until (UTC) <input type="datetime-local" name="until" value="${query.get("until")}"></label>
    <button>Filter</button>
    @if(!Set.of("state", "order").containsAll(query.parameters().keySet()))
      <a class="button quiet" href="${v.link("/jobs").with("state", query.get("state"))}">Clear</a>
    @endif
  </form>
  @if(page.namesake().isPresent())
    <p class="notice running">There is also a job with this id: <a href="${v.job(page.namesake().get())}">#${page.namesake().get()}</a>.</p>
  @endif
  @if(page.partial())
    <p class="notice retried">Only the next 1,000 live jobs of each queue were searched for this type. <a href="${list.with("deep", 1)}">Search the whole backlog</a></p>
  @endif
  <form class="card" action="${v.link("/jobs/confirm")}">
    @if(page.jobs().isEmpty())
      @template.part.Empty("jobs", query.parameters().isEmpty() ? "No jobs yet" : "No jobs match", query.parameters().isEmpty() ? "Jobs appear here as soon as they are enqueued." : "Try another state, or fewer filters.")
    @else
      @for(var parameter : query.parameters().entrySet())
        <input type="hidden" name="${parameter.getKey()}" value="${parameter.getValue()}">
      @endfor
      <header class="bulk">
        @if(!actions.isEmpty())
          <div class="for-all">
            <small>All that match</small>
            @for(JobAction action : actions)
              <a class="button small" href="${query.at(v.link("/jobs/confirm")).with("action", action).with("all", 1)}">${Text.label(action)}…</a>
            @endfor
          </div>
          <div class="for-ticked">
            <b>Selected jobs</b>
            @for(JobAction action : actions)
              <button class="small primary" name="action" value="${Text.slug(action)}">${Text.label(action)}…</button>
            @endfor
          </div>
        @endif
        <a class="order" title="Reverse the order" href="${list.with("order", query.filter().isNewestFirst() ? "oldest" : "newest")}">${query.filter().isNewestFirst() ? "Latest first ↓" : "Earliest first ↑"}</a>
      </header>
      @template.part.JobTable(v, page.jobs(), !actions.isEmpty())
    @endif
  </form>
  @template.part.Pager(paging = page.paging())
`)
