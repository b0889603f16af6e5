@import dev.catbird.dashboard.internal.Activity
@import dev.catbird.dashboard.internal.Alert
@import dev.catbird.dashboard.internal.Queues
@import dev.catbird.dashboard.internal.Text
@import dev.catbird.dashboard.internal.Visit
@import dev.catbird.job.JobState
@import dev.catbird.job.QueueStatus
@import java.util.List
@import java.util.Set
@param Visit v
@param Queues queues
@param Activity activity
@param boolean settings
@if(queues.all().isEmpty())
  @template.part.Empty("queues", "No queues yet", "A queue appears once a runtime declares it or a job is enqueued on it.")
@else
  !{var states = List.of(JobState.READY, JobState.RUNNING, JobState.SCHEDULED, JobState.WAITING, JobState.FAILED);}
  !{var narrow = Set.of(JobState.READY, JobState.FAILED);}
  <table class="queues">
    <thead>
    <tr>
      <th>Queue</th>
      @for(JobState state : states)
        <th class="number ${narrow.contains(state) ? "" : "wide"}">${Text.label(state)}</th>
      @endfor
      <th class="number" title="How long the oldest ready job has been due">Wait</th>
      <th class="number wide" title="Completed in the last minute">Per minute</th>
      <th class="wider">Last ${activity.range().label()}</th>
      @if(settings && v.canChange())
        <th class="wide"><span class="unseen">Actions</span></th>
      @endif
    </tr>
    </thead>
    <tbody>
    @for(QueueStatus queue : queues.all())
      !{var chart = activity.of(queue.name()).throughput();}
      <tr>
        <td class="main">
          <a class="name" href="${v.queue(queue.name())}">${queue.name()}</a>
          @template.part.QueueState(queue)
          @if(settings)
            <small class="line">${Text.plural(queue.processes().size(), "process")} · ${Text.limits(queue.limits())}</small>
          @endif
        </td>
        @for(JobState state : states)
          !{var count = Queues.count(queue, state);}
          <td class="number ${narrow.contains(state) ? "" : "wide"}">
            <a class="${count.value() == 0 ? "zero" : state == JobState.FAILED ? "failed toned" : "plain"}" href="${v.jobs(state).with("queue", queue.name())}">${Text.count(count)}</a>
          </td>
        @endfor
        <td class="number ${Alert.isBehind(queue) ? "failed toned" : queue.oldestReadyAge().isEmpty() ? "zero" : ""}">${queue.oldestReadyAge().map(Text::duration).orElse("–")}</td>
        <td class="number wide">${Text.count(queue.completedInLastMinute())}</td>
        <td class="wider">
          <svg class="spark completed" viewBox="0 0 ${Math.max(1, chart.lineWidth())} 100" preserveAspectRatio="none" aria-hidden="true">
            <polygon points="0,100 ${chart.line()} ${chart.lineWidth()},100"/>
            <polyline points="${chart.line()}"/>
          </svg>
        </td>
        @if(settings && v.canChange())
          <td class="wide">@template.part.Post(v.link(queue.isPaused() ? "/queue/resume" : "/queue/pause").with("name", queue.name()), queue.isPaused() ? "Resume" : "Pause", "small")</td>
        @endif
      </tr>
    @endfor
    </tbody>
  </table>
@endif
