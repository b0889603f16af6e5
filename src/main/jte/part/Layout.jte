@import dev.catbird.dashboard.internal.Link
@import dev.catbird.dashboard.internal.Visit
@import gg.jte.Content
@import java.util.List
@param Visit v
@param String section
@param String title
@param Content body
@param Link live = null
@param int every = 5
<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <meta name="htmx-config" content='{"allowEval": false, "allowScriptTags": false, "includeIndicatorStyles": false, "historyEnabled": false, "attributesToSettle": [], "timeout": 30000}'>
  <title>${title} · ${v.title().isEmpty() ? "Catbird" : v.title()}</title>
  <link rel="icon" href="${v.asset("icon.svg")}">
  <link rel="stylesheet" href="${v.asset("dashboard.css")}">
  <script src="${v.asset("dashboard.js")}"></script>
  <script src="${v.asset("htmx.js")}" defer></script>
</head>
<body>
<a class="skip" href="#main">Skip to the content</a>
<aside>
  <a class="brand" href="${v.link("/")}">
    <img src="${v.asset("icon.svg")}" alt="" width="30" height="30">
    <span>Catbird <small>${v.title()}</small></span>
  </a>
  <nav aria-label="Sections">
    @for(String name : List.of("Overview", "Queues", "Jobs", "Workflows", "Schedules", "Subscriptions", "Stream", "Processes"))
      !{String slug = name.toLowerCase(java.util.Locale.ROOT);}
      <a href="${v.link(slug.equals("overview") ? "/" : "/" + slug)}" aria-current="${slug.equals(section) ? "page" : null}">@template.part.Icon(slug)${name}</a>
    @endfor
  </nav>
  @if(!v.canChange())
    <p class="access">@template.part.Icon("lock")Read-only</p>
  @endif
</aside>
<div class="page">
  <header>
    <form role="search" action="${v.link("/search")}">
      @template.part.Icon("search")
      <input id="search" type="search" name="q" placeholder="Find a job by id or key" aria-label="Find a job by id or key" autocomplete="off" required>
      <kbd>/</kbd>
    </form>
    @if(live != null)
      <button id="pulse" class="scripted quiet" type="button" title="Pause or resume live updates">Live</button>
    @endif
    <button id="theme" class="scripted quiet" type="button" aria-label="Switch between light and dark" title="Switch between light and dark">@template.part.Icon("theme")</button>
  </header>
  <main id="main" tabindex="-1">
    @if(v.notice().isPresent())
      <p class="notice ${v.notice().get().succeeded() ? "completed" : "retried"}" role="status">${v.notice().get().text()}</p>
    @endif
    <div id="live">
      @if(live != null)
        <div hidden hx-get="${live}" hx-trigger="every ${v.refreshAfter(every)}s" hx-target="#live" hx-select="#live" hx-swap="outerHTML"></div>
      @endif
      ${body}
    </div>
  </main>
</div>
</body>
</html>
