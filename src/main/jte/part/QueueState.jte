@import dev.catbird.dashboard.internal.Alert
@import dev.catbird.job.QueueStatus
@param QueueStatus queue
@if(queue.isPaused())
  <span class="badge retried">Paused</span>
@elseif(Alert.isBehind(queue))
  <span class="badge failed">Behind</span>
@endif
