// Connects htmx to Catbird's wire: elements with data-wire-events or data-wire-poll. Load it after htmx.
(() => {
  "use strict";

  const SELECTOR = "[data-wire-events], [data-wire-poll]";
  const REASONS = { 400: "position", 403: "token", 410: "position" };
  const SKIPPED = "wire:skipped";
  const MARKER = "<!--wire-->";
  const OUT_OF_BAND = "[hx-swap-oob], [data-hx-swap-oob]";
  const connections = new Map();

  class Connection {
    constructor(element) {
      this.element = element;
      this.transport = element.dataset.wireEvents ? "wireEvents" : "wirePoll";
      this.url = new URL(element.dataset[this.transport], document.baseURI);
      this.failures = 0;
      this.stopped = false;
    }

    start() {
      this.show("connecting");
      if (this.transport === "wireEvents") {
        this.listen();
      } else {
        this.poll();
      }
    }

    stop() {
      this.stopped = true;
      this.source?.close();
      clearTimeout(this.timer);
    }

    listen() {
      const source = (this.source = new EventSource(this.url));
      source.onmessage = (event) => this.receive(event.data, event.lastEventId);
      source.addEventListener("position", (event) => this.receive("", event.lastEventId));
      source.addEventListener("skipped", () => htmx.trigger(this.element, SKIPPED));
      source.addEventListener("gap", () => this.giveUp("position"));
      source.onerror = async () => {
        this.show("connecting");
        // The browser gives up on any status but 200, a proxy's 502 too, and does not say which.
        if (source.readyState === EventSource.CLOSED) {
          const response = await fetch(this.url, { method: "HEAD" }).catch(() => null);
          this.recover(response?.status, () => this.listen());
        }
      };
    }

    async poll() {
      const response = await fetch(this.url).catch(() => null);
      // A redirect leads to a login page or the like, not to fragments.
      const html = response?.ok && !response.redirected ? await response.text().catch(() => null) : null;
      if (html === null) {
        this.recover(response?.status, () => this.poll());
      } else if (!this.stopped) {
        this.after(Number(this.element.dataset.wireSeconds) || 2, () => this.poll());
        this.receive(html, response.headers.get("Wire-Position"));
        if (response.headers.get("HX-Trigger") === SKIPPED) {
          htmx.trigger(this.element, SKIPPED);
        }
      }
    }

    receive(html, position) {
      this.failures = 0;
      this.show("live");
      if (position) {
        this.url.searchParams.set("after", position);
        // The Back button restores a copy of the element, which must go on after what it shows.
        this.element.dataset[this.transport] = this.url;
      }
      // One at a time: in a swap, htmx does what is out of band first, before its target may be there.
      for (const part of html ? html.split(MARKER) : []) {
        const swapStyle = isOnlyOutOfBand(part) ? "none" : (this.element.dataset.wireSwap ?? "beforeend");
        htmx.swap(this.element, part, { swapStyle, swapDelay: 0, settleDelay: 0 });
      }
    }

    recover(status, again) {
      if (this.stopped) {
        return;
      }
      if (status in REASONS) {
        this.giveUp(REASONS[status]);
      } else {
        this.show("connecting");
        this.after(Math.min(30, 2 ** this.failures++) * (0.5 + Math.random()), again);
      }
    }

    giveUp(reason) {
      this.stop();
      this.show("stale");
      htmx.trigger(this.element, "wire:stale", { reason });
    }

    after(seconds, action) {
      this.timer = setTimeout(action, seconds * 1000);
    }

    show(state) {
      this.element.dataset.wireState = state;
    }
  }

  // Such a part has nothing for the element, which a style like innerHTML would empty.
  function isOnlyOutOfBand(html) {
    const template = document.createElement("template");
    template.innerHTML = html;
    const { content } = template;
    const outOfBand = [...content.children].filter(
      (child) => child.matches(OUT_OF_BAND) || child.content?.querySelector?.(OUT_OF_BAND),
    );
    outOfBand.forEach((child) => child.remove());
    return outOfBand.length > 0 && !content.firstElementChild && !content.textContent.trim();
  }

  function scan() {
    for (const [element, connection] of connections) {
      if (!element.isConnected) {
        connection.stop();
        connections.delete(element);
      }
    }
    for (const element of document.querySelectorAll(SELECTOR)) {
      if (!connections.has(element)) {
        const connection = new Connection(element);
        connections.set(element, connection);
        connection.start();
      }
    }
  }

  new MutationObserver(scan).observe(document.documentElement, { childList: true, subtree: true });
  scan();
})();
