@import dev.catbird.dashboard.internal.JsonText
@import dev.catbird.dashboard.internal.Link
@import dev.catbird.dashboard.internal.Redaction
@import dev.catbird.dashboard.internal.Text
@param String title
@param Redaction.Value value
@param Link download = null
!{var text = value.text().orElse(null);}
<section class="card">
  <header>
    <h2>${title}</h2>
    @if(text != null && download != null)
      <a href="${download}">Download</a>
    @endif
  </header>
  @if(text == null)
    <p class="body soft">${value.absence()}.</p>
  @else
    <pre id="value-${title}" class="json" data-scroll tabindex="0">@for(JsonText.Piece piece : text.pieces())${piece.before()}<span class="${piece.kind()}">${piece.token()}</span>@endfor</pre>
    @if(text.cut())
      <p class="foot">This is the start of ${Text.number(text.length())} characters.</p>
    @endif
  @endif
</section>
