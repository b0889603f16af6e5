@import dev.catbird.dashboard.internal.Text
@import dev.catbird.dashboard.internal.Visit
@import java.time.Instant
@param Visit v
@param Instant time
@param boolean full = false
@if(full)
  <time datetime="${time.toString()}">${Text.time(time)}</time> <small>${v.relative(time)}</small>
@else
  <time datetime="${time.toString()}" title="${Text.time(time)}">${v.relative(time)}</time>
@endif
