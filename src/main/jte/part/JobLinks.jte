@import dev.catbird.dashboard.internal.Text
@import dev.catbird.dashboard.internal.Visit
@import java.util.List
@param Visit v
@param List<Long> ids
@for(long id : ids.subList(0, Math.min(12, ids.size())))
  <a class="chip" href="${v.job(id)}">#${id}</a>
@endfor
@if(ids.size() > 12)
  <small>and ${Text.number(ids.size() - 12)} more</small>
@endif
