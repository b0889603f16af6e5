@import dev.catbird.dashboard.internal.Paging
@param Paging paging
@param String first = "First page"
@param String next = "Next page"
@if(paging.after().isPresent() || paging.next().isPresent())
  <nav class="pager" aria-label="Pages">
    @if(paging.after().isPresent())
      <a class="button" href="${paging.first()}">${first}</a>
    @endif
    @if(paging.next().isPresent())
      <a class="button" rel="next" href="${paging.first().with("after", paging.next().get())}">${next}</a>
    @endif
  </nav>
@endif
