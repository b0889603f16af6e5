@import dev.catbird.dashboard.internal.Text
@import dev.catbird.dashboard.internal.Visit
@import dev.catbird.job.JobState
@import dev.catbird.job.JobStatus
@import java.util.List
@param Visit v
@param List<JobStatus> jobs
@param boolean ticks = false
<table class="jobs">
  <thead>
  <tr>
    @if(ticks)
      <th class="tick"><input id="tick-all" class="scripted" type="checkbox" aria-label="Select all on this page"></th>
    @endif
    <th>Job</th>
    <th>State</th>
    <th class="wide">Queue</th>
    <th class="number wider">Attempts</th>
    <th class="number wide">Ended or due</th>
  </tr>
  </thead>
  <tbody>
  @for(JobStatus job : jobs)
    <tr>
      @if(ticks)
        <td class="tick"><input type="checkbox" name="id" value="${job.id()}" aria-label="Select job ${job.id()}"></td>
      @endif
      <td class="main">
        <a class="name" href="${v.job(job.id())}">${job.type()} <small>#${job.id()}</small></a>
        @if(!job.waitsFor().isEmpty())
          <small class="line">waits for ${Text.waits(job)}</small>
        @elseif(job.state() == JobState.RUNNING && job.progress().isPresent())
          <small class="line"><progress value="${job.progress().get().fraction()}"></progress> ${v.redaction().note(job)}</small>
        @elseif(job.state() != JobState.COMPLETED && !job.errors().isEmpty())
          <small class="line">${Text.headline(v.redaction().error(job.type(), job.errors().get(job.errors().size() - 1).text()))}</small>
        @endif
      </td>
      <td>@template.part.State(job.state())</td>
      <td class="wide"><a class="plain short" href="${v.queue(job.queue())}">${job.queue()}</a></td>
      <td class="number wider ${job.attempts() == 0 ? "zero" : ""}">${job.attempts()}</td>
      <td class="number wide soft">@template.part.Time(v, job.endedAt().orElse(job.dueAt()))</td>
    </tr>
  @endfor
  </tbody>
</table>
