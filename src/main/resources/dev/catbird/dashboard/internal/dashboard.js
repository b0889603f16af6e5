// Every page works without this. It adds the theme switch, shortcuts, and manners for live updates.
(() => {
  const root = document.documentElement;
  const on = (name, handler) => document.addEventListener(name, handler);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const opened = new Map();
  let scrolls = [];
  let paused = false;
  let stale = false;

  const isEdited = (field) =>
    field.type === "checkbox" ? field.checked
    : field.options ? field.selectedIndex !== Math.max(0, [...field.options].findIndex((o) => o.defaultSelected))
    : field.value !== field.defaultValue;

  // An update must not take away what someone is typing, selecting or tabbing through.
  const isInUse = () =>
    document.querySelector("#live :is(:focus-visible, :active, select:focus)") !== null ||
    !getSelection().isCollapsed ||
    all("#live :is(input, select)").some(isEdited);

  function showPulse() {
    const pulse = document.getElementById("pulse");
    if (pulse) {
      const state = paused ? "Paused" : stale ? "Not updating" : isInUse() ? "Held" : "Live";
      pulse.textContent = state;
      pulse.dataset.state = state;
      pulse.hidden = !document.querySelector("[hx-get]");
    }
  }

  function setStale(value) {
    stale = value;
    showPulse();
  }

  on("htmx:beforeRequest", (event) => {
    showPulse();
    if (paused || document.hidden || isInUse()) event.preventDefault();
  });

  on("htmx:beforeSwap", (event) => {
    // A login page or an error is no update.
    const isPage = event.detail.shouldSwap && event.detail.serverResponse.includes('id="live"');
    event.detail.shouldSwap = isPage && !paused && !isInUse();
    scrolls = all("[data-scroll]").map((box) => [box.id, box.scrollLeft, box.scrollTop]);
    all("details[id]").forEach((details) => opened.set(details.id, details.open));
    setStale(!isPage);
  });

  on("htmx:afterSwap", () => {
    all("details[id]").forEach((details) => (details.open = opened.get(details.id) ?? details.open));
    scrolls.forEach(([id, left, top]) => document.getElementById(id)?.scrollTo(left, top));
    showPulse();
  });

  on("htmx:sendError", () => setStale(true));
  on("htmx:timeout", () => setStale(true));

  on("click", (event) => {
    if (event.target.closest("#pulse")) {
      paused = !paused;
    } else if (event.target.closest("#theme")) {
      const dark = matchMedia("(prefers-color-scheme: dark)").matches;
      const current = root.dataset.theme ?? (dark ? "dark" : "light");
      root.dataset.theme = current === "dark" ? "light" : "dark";
      localStorage.setItem("catbird-theme", root.dataset.theme);
    } else if (event.target.id === "tick-all") {
      all(".tick input").forEach((box) => (box.checked = event.target.checked));
    }
    showPulse();
  });

  on("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input:not([type=checkbox]), select")) {
      event.preventDefault();
      document.getElementById("search").focus();
    } else if (event.key === "Escape") {
      document.activeElement.blur();
    }
  });

  // A bulk change may take long. A second click would repeat it, and hide the first one's outcome.
  on("submit", ({ submitter }) => {
    if (submitter?.id === "confirm") {
      const label = submitter.textContent;
      Object.assign(submitter, { disabled: true, textContent: "Working…" });
      const restore = () => Object.assign(submitter, { disabled: false, textContent: label });
      addEventListener("pageshow", restore, { once: true });
    }
  });

  // Keeps a filter's link short.
  on("formdata", ({ target, formData }) => {
    if (target.method === "get") {
      [...formData].filter(([, value]) => value === "").forEach(([name]) => formData.delete(name));
    }
  });

  on("DOMContentLoaded", () => {
    all("nav [aria-current]").forEach((link) => {
      link.parentElement.scrollLeft = link.offsetLeft - link.parentElement.clientWidth / 3;
    });
    // A graph that is wider than the screen opens on what has yet to complete.
    const graph = document.getElementById("graph");
    const box = graph?.querySelector(".node:not(.completed)")?.getBoundingClientRect();
    if (box && box.right > graph.getBoundingClientRect().right) {
      graph.scrollLeft = box.left - graph.getBoundingClientRect().left - (graph.clientWidth - box.width) / 2;
    }
  });

  // A notice belongs to one change, not to a link that is shared or reloaded.
  const address = new URL(location.href);
  if (address.searchParams.has("done")) {
    ["done", "count"].forEach((name) => address.searchParams.delete(name));
    history.replaceState(null, "", address);
  }

  root.classList.add("js");
  // Last, because it throws where a browser forbids storage.
  const theme = localStorage.getItem("catbird-theme");
  if (theme) root.dataset.theme = theme;
})();
