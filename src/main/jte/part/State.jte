@import dev.catbird.dashboard.internal.Text
@import dev.catbird.job.JobState
@param JobState state
<span class="badge ${Text.slug(state)}">${Text.label(state)}</span>
