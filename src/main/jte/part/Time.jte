@import dev.catbird.dashboard.internal.Text
@import dev.catbird.dashboard.internal.Visit
@import java.time.Instant
@param Visit v
@param Instant time
@param boolean full = false
<time datetime="${time.toString()}" title="${full ? null : Text.time(time)}">${full ? Text.time(time) : v.relative(time)}@if(full) <small>${v.relative(time)}</small>@endif</time>