@import dev.catbird.dashboard.internal.Activity
@import dev.catbird.dashboard.internal.Link
@import dev.catbird.dashboard.internal.Queues
@import dev.catbird.dashboard.internal.Text
@import dev.catbird.job.JobState
@param Link jobs
@param Queues queues
@param Activity activity
<div class="tiles">
  @template.part.Tile(jobs, JobState.READY, queues.count(JobState.READY), queues.longestWait().map(age -> "oldest waited " + Text.duration(age)).orElse("no backlog"))
  @template.part.Tile(jobs, JobState.RUNNING, queues.count(JobState.RUNNING), "claimed by a process")
  @template.part.Tile(jobs, JobState.SCHEDULED, queues.count(JobState.SCHEDULED), "delayed or retrying")
  @template.part.Tile(jobs, JobState.WAITING, queues.count(JobState.WAITING), "for a job, key or signal")
  @template.part.Tile(jobs, JobState.COMPLETED, queues.count(JobState.COMPLETED), Text.count(queues.completedInLastMinute()) + " in the last minute")
  @template.part.Tile(jobs, JobState.FAILED, queues.count(JobState.FAILED), "until retried or cancelled")
</div>
<div class="halves">
  @template.part.Plot("Throughput", "No jobs completed", activity.throughput(), activity.range())
  @template.part.Plot("Failures", "No failures", activity.failures(), activity.range())
</div>
@template.part.Uncounted()
