@import dev.catbird.dashboard.internal.Activity
@import dev.catbird.dashboard.internal.Link
@import dev.catbird.dashboard.internal.Range
@param Link page
@param Activity activity
<nav class="segments" aria-label="Range of the charts">
  @for(Range range : Range.values())
    <a href="${page.with("range", range)}" aria-current="${range == activity.range() ? "true" : null}">${range.label()}</a>
  @endfor
</nav>
