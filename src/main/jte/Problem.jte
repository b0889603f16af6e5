@import dev.catbird.dashboard.internal.ProblemPage
@import dev.catbird.dashboard.internal.Visit
@param Visit v
@param ProblemPage page
@template.part.Layout(v = v, section = "", title = page.heading(), body = @`
  <section class="card dialog">
    <div class="body">
      <small>Error ${page.status()}</small>
      <h1>${page.heading()}</h1>
      <p>${page.message()}</p>
    </div>
    <footer><a class="button" href="${v.link("/")}">Go to the overview</a></footer>
  </section>
`)
