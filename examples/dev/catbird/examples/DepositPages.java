package dev.catbird.examples;

/** The pages of {@link LiveDeposit}. Nothing that a user wrote goes into them. */
final class DepositPages {
  private static final String HEAD =
      """
      <!doctype html>
      <html lang="en">
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>Deposits</title>
      <link rel="icon" href="data:,">
      <script src="/htmx.js"></script>
      <script src="/wire/wire.js"></script>
      <style>
        :root { color-scheme: light dark; --line: #8884; --dim: light-dark(#667, #99a);
          --blue: light-dark(#2458c5, #8ab0ff); --green: light-dark(#17753c, #6fd394);
          --amber: light-dark(#955c00, #f2bd5c); }
        body { margin: 0; padding: 1rem; font: 16px/1.5 system-ui, sans-serif;
          background: light-dark(#f4f5f7, #14161a); }
        main { position: relative; max-width: 30rem; margin: 8vh auto; padding: 1.75rem;
          border: 1px solid var(--line); border-radius: 12px;
          background: light-dark(#fff, #1d2026); }
        h1 { margin: 0; font-size: 1.4rem; }
        p { margin: 0 0 1.25rem; color: var(--dim); }
        a { color: var(--blue); }
        ol { margin: 0; padding: 0; }
        li { display: flex; justify-content: space-between; padding: .8rem 0;
          border-top: 1px solid var(--line); }
        li span { color: var(--dim); }
        li span::before { content: "○ "; }
        li .running { color: var(--blue); } li .running::before { content: "◐ "; }
        li .asking { color: var(--amber); } li .asking::before { content: "● "; }
        li .done { color: var(--green); } li .done::before { content: "✓ "; }
        #buttons { display: flex; gap: .5rem; }
        #buttons:not(:empty) { margin: .5rem 0; }
        button { padding: .55rem 1.2rem; font: inherit; color: #fff; background: #2458c5;
          border: 1px solid transparent; border-radius: 8px; cursor: pointer; }
        button + button { color: inherit; background: none; border-color: var(--line); }
        footer { margin-top: 1rem; font-size: .9rem; }
        [data-wire-state]::after { content: attr(data-wire-state); position: absolute;
          top: 2rem; right: 1.75rem; padding: 0 .6rem; font-size: .8rem; color: var(--amber);
          border: 1px solid; border-radius: 1rem; }
        [data-wire-state=live]::after { color: var(--green); }
      </style>
      """;

  private DepositPages() {}

  static String start() {
    return HEAD
        + """
        <main>
          <h1>Deposits</h1>
          <p>A file is extracted and scanned side by side, and then waits for your decision.</p>
          <form method="post" action="/deposits"><button>Deposit thesis.pdf</button></form>
        </main>
        """;
  }

  static String deposit(long workflow, String events) {
    return HEAD
        + """
        <main data-wire-events="%2$s"
              hx-get="/deposits/%1$d" hx-trigger="wire:stale" hx-select="main" hx-swap="outerHTML"
              hx-disinherit="*">
          <h1>thesis.pdf</h1>
          <p>Deposit %1$d</p>
          <ol aria-live="polite">
            <li>Extract the text <span id="extract">Waiting</span></li>
            <li>Scan for viruses <span id="scan">Waiting</span></li>
            <li>Review <span id="review">Waiting</span></li>
            <li>Publish or archive <span id="outcome">Waiting</span></li>
          </ol>
          <form hx-post="/deposits/%1$d" hx-swap="none"><div id="buttons"></div></form>
          <footer><a href="/">Deposit another</a></footer>
        </main>
        """
            .formatted(workflow, events);
  }
}
