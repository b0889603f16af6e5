@import dev.catbird.dashboard.internal.SchedulesPage
@import dev.catbird.dashboard.internal.Text
@import dev.catbird.dashboard.internal.Visit
@param Visit v
@param SchedulesPage page
@template.part.Layout(v = v, section = "schedules", title = "Schedules", live = page.paging().self(), body = @`
  <div class="heading">
    <h1>Schedules</h1>
    <form class="inline" action="${v.link("/schedules")}">
      <input type="search" name="name" placeholder="Name contains" aria-label="Name contains" value="${page.search()}">
      <button>Filter</button>
    </form>
  </div>
  <section class="card">
    @if(page.rows().isEmpty())
      @template.part.Empty("schedules", page.search().isEmpty() ? "No schedules yet" : "No schedules match", "A schedule enqueues a job by a cron expression or at an interval.")
    @else
      <table class="stacked">
        <thead>
        <tr><th>Schedule</th><th>Timing</th><th>Next runs</th><th class="wider">Last job</th><th><span class="unseen">Actions</span></th></tr>
        </thead>
        <tbody>
        @for(SchedulesPage.Row row : page.rows())
          !{var status = row.status();}
          !{var schedule = row.schedule().orElse(null);}
          <tr>
            <td class="main">
              <b>${status.name()}</b>
              @if(status.isPaused())
                <span class="badge retried">Paused</span>
              @elseif(SchedulesPage.isOverdue(status, v.now()))
                <span class="badge failed">Overdue</span>
              @endif
              @if(schedule != null)
                !{var type = schedule.job().type();}
                <small class="line"><a class="plain" href="${v.link("/jobs").with("queue", type.queue().name()).with("type", type.name())}">${type.name()} on ${type.queue().name()}</a></small>
              @endif
            </td>
            <td class="whole">
              @if(schedule == null)
                <span class="failed toned">Cannot be read by this process</span>
              @elseif(schedule.cron().isPresent())
                <code>${schedule.cron().get()}</code>
                <small class="line">${schedule.zone().orElseThrow().getId()}</small>
              @else
                every ${Text.duration(schedule.interval().orElseThrow())}
              @endif
            </td>
            <td class="whole">
              @if(row.nextRuns().isEmpty())
                <span class="zero">–</span>
              @else
                @template.part.Time(v, row.nextRuns().get(0), true)
                <small class="line">
                  then
                  @for(int i = 1; i < row.nextRuns().size(); i++)
                    ${i > 1 ? "and " : ""}@template.part.Time(v, row.nextRuns().get(i))
                  @endfor
                </small>
              @endif
            </td>
            <td class="wider">
              @if(status.lastJob().isPresent())
                <a href="${v.job(status.lastJob().getAsLong())}">#${status.lastJob().getAsLong()}</a>
              @else
                <span class="zero">–</span>
              @endif
            </td>
            <td>
              @if(v.canChange() && schedule != null)
                <div class="inline">
                  @template.part.Post(v.link("/schedules/run").with("schedule", status.name()), "Run now", "small")
                  @template.part.Post(v.link(status.isPaused() ? "/schedules/resume" : "/schedules/pause").with("name", page.search()).with("after", page.paging().after().orElse("")).with("schedule", status.name()), status.isPaused() ? "Resume" : "Pause", "small")
                </div>
              @endif
            </td>
          </tr>
        @endfor
        </tbody>
      </table>
    @endif
  </section>
  @template.part.Pager(paging = page.paging())
`)
