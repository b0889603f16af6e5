@import dev.catbird.dashboard.internal.Text
@param String id
@param String text
@param String label
@param boolean open
<details id="${id}" class="trace" open="${open}">
  <summary><span class="failed toned">${Text.headline(text)}</span> <small>${label}</small></summary>
  <pre id="${id}-text" data-scroll tabindex="0">${text}</pre>
</details>
