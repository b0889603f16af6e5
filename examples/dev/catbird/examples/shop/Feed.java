package dev.catbird.examples.shop;

import dev.catbird.wire.Grant;
import dev.catbird.wire.Wire;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;

/** Invoices as server-sent events, as they happen: {@code curl -NL localhost:8080/feed}. */
@Controller
class Feed {
  private final Wire wire;

  Feed(Wire wire) {
    this.wire = wire;
  }

  @GetMapping("/feed")
  String feed() {
    return "redirect:/wire/events?token=" + wire.token(Grant.of("order.invoiced"));
  }
}
