package dev.catbird.dashboard.internal;

import java.util.Optional;

/** Where a list stands: the key that led to this page, and the one that leads on. */
public record Paging(Link first, Optional<String> after, Optional<String> next) {
  public Link self() {
    return first.with("after", after.orElse(""));
  }
}
