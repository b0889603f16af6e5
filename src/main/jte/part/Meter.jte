@import dev.catbird.dashboard.internal.StateCounts
@import dev.catbird.dashboard.internal.Text
@param StateCounts counts
@param int x = 0
@param int y = 0
@param String width = "100%"
<svg class="meter" x="${x}" y="${y}" width="${width}" height="6" role="img" aria-label="${counts.words()}">
  <title>${counts.words()}</title>
  @for(StateCounts.Stretch stretch : counts.stretches())
    <rect class="${Text.slug(stretch.state())}" x="${stretch.start()}%" width="${stretch.length()}%" height="6"/>
  @endfor
</svg>
