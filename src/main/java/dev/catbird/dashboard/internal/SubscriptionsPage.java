package dev.catbird.dashboard.internal;

import dev.catbird.dashboard.internal.templates.JteSubscriptionsGenerated;
import dev.catbird.http.Response;
import dev.catbird.stream.CursorStatus;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Subscriptions and then cursors, by name, with those that are failing first. */
public record SubscriptionsPage(List<CursorStatus> cursors, Paging paging) {
  private static final int SIZE = 100;

  static Response show(Visit visit) {
    long skipped = visit.query().number("after").orElse(0L);
    List<CursorStatus> all = visit.readings().cursors();
    List<CursorStatus> shown =
        all.stream()
            .sorted(
                Comparator.comparing((CursorStatus cursor) -> cursor.failures() == 0)
                    .thenComparing(cursor -> !cursor.isSubscription()))
            .skip(skipped)
            .limit(SIZE)
            .toList();
    Optional<String> next =
        Optional.of(skipped + SIZE).filter(n -> n < all.size()).map(String::valueOf);
    return visit.page(
        JteSubscriptionsGenerated::render,
        new SubscriptionsPage(
            shown, new Paging(visit.link("/subscriptions"), visit.query().text("after"), next)));
  }
}
