@import dev.catbird.dashboard.internal.Chart
@import dev.catbird.dashboard.internal.Range
@import dev.catbird.dashboard.internal.Text
@param String title
@param String nothing
@param Chart chart
@param Range range
<section class="card">
  <header>
    <h2>${title} <small>per ${Text.duration(range.step())}, UTC${chart.counting() ? ", still counting" : ""}</small></h2>
    <p class="legend">
      @for(Chart.Total total : chart.totals())
        <span class="${total.tone()}"><b>${Text.number(total.value())}</b> ${total.label()}</span>
      @endfor
    </p>
  </header>
  <div class="chart">
    <div class="values" aria-hidden="true"><span>${Text.compact(chart.top())}</span><span>${Text.compact(chart.top() / 2)}</span><span>0</span></div>
    <svg viewBox="0 0 ${chart.width()} 100" preserveAspectRatio="none" role="img" aria-label="${title} over the last ${range.label()}">
      <path class="grid" d="M0 0H${chart.width()}M0 50H${chart.width()}M0 100H${chart.width()}"/>
      @for(Chart.Bar bar : chart.bars())
        <g class="${bar.style()}">
          <title>${bar.title()}</title>
          <rect class="slot" x="${bar.x()}" width="10" height="100"/>
          @for(Chart.Block block : bar.blocks())
            <rect class="${block.tone()}" x="${bar.x() + 1}" y="${block.y()}" width="8" height="${block.height()}"/>
          @endfor
        </g>
      @endfor
    </svg>
    @if(chart.isEmpty())
      <p>${nothing} in the last ${range.label()}</p>
    @endif
    <div class="times" aria-hidden="true">
      @for(String time : chart.times())
        <span>${time}</span>
      @endfor
    </div>
  </div>
</section>
