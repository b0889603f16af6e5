@import dev.catbird.dashboard.internal.Confirmation
@import dev.catbird.dashboard.internal.Visit
@param Visit v
@param Confirmation page
@template.part.Layout(v = v, section = page.section(), title = page.question(), body = @`
  <form class="card dialog" method="post" action="${page.button().target()}">
    <div class="body">
      <h1>${page.possible() ? page.question() : "Nothing to change"}</h1>
      <p>${page.possible() ? page.consequence() : "No job here is in a state that allows this."}</p>
      <p>
        @for(var term : page.terms().entrySet())
          <span class="chip">${term.getKey()}: <b>${term.getValue()}</b></span>
        @endfor
      </p>
    </div>
    @for(var field : page.button().fields())
      <input type="hidden" name="${field.getKey()}" value="${field.getValue()}">
    @endfor
    <footer>
      <a class="button" href="${page.back()}">Go back</a>
      @if(page.possible())
        <button id="confirm" class="${page.button().destructive() ? "primary danger" : "primary"}">${page.button().label()}</button>
      @endif
    </footer>
  </form>
  @if(!page.examples().isEmpty())
    <section class="card sample">
      <header><h2>Among them</h2></header>
      @template.part.JobTable(v = v, jobs = page.examples())
    </section>
  @endif
`)
