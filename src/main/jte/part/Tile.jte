@import dev.catbird.dashboard.internal.Link
@import dev.catbird.dashboard.internal.Text
@import dev.catbird.job.Count
@import dev.catbird.job.JobState
@param Link link
@param JobState state
@param Count count
@param String note
<a class="card tile ${Text.slug(state)}" href="${link.with("state", state)}">
  <span>${Text.label(state)}</span>
  <b class="${state == JobState.FAILED && count.value() > 0 ? "toned" : null}">${Text.count(count)}</b>
  <small>${note}</small>
</a>
