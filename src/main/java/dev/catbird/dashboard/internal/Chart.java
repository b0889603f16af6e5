package dev.catbird.dashboard.internal;

import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Stacked bars in a box that is 10 units wide for each bar and 100 high.
 *
 * @param top the value at the box's top
 * @param times labels to spread evenly below it
 */
public record Chart(
    List<Bar> bars, List<Total> totals, long top, List<String> times, boolean counting) {
  private static final int TIME_LABELS = 6;

  record Measure(String label, String tone, ToLongFunction<Activity.Tally> value) {}

  /** One measure over the whole range. */
  public record Total(String label, String tone, long value) {}

  /** One step of time. */
  public record Bar(int x, String title, String style, List<Block> blocks) {}

  /** One measure's part of a bar. */
  public record Block(float y, float height, String tone) {}

  static Chart of(Activity activity, List<Measure> measures) {
    List<Activity.Step> steps = activity.steps();
    List<Activity.Tally> tallies = steps.stream().map(Activity.Step::total).toList();
    long top =
        roundUp(
            tallies.stream()
                .mapToLong(t -> measures.stream().mapToLong(m -> m.value().applyAsLong(t)).sum())
                .max()
                .orElse(0));
    DateTimeFormatter clock =
        DateTimeFormatter.ofPattern(activity.range() == Range.FIVE_MINUTES ? "HH:mm:ss" : "HH:mm")
            .withZone(ZoneOffset.UTC);
    int between = steps.size() / TIME_LABELS;
    return new Chart(
        IntStream.range(0, steps.size())
            .mapToObj(i -> bar(i * 10, steps.get(i), measures, top, clock))
            .toList(),
        measures.stream()
            .map(m -> new Total(m.label(), m.tone(), tallies.stream().mapToLong(m.value()).sum()))
            .toList(),
        top,
        IntStream.range(0, TIME_LABELS)
            .mapToObj(i -> clock.format(steps.get(i * between + between / 2).start()))
            .toList(),
        activity.isCounting());
  }

  public int width() {
    return bars.size() * 10;
  }

  public boolean isEmpty() {
    return !counting && totals.stream().allMatch(total -> total.value() == 0);
  }

  /** Where {@link #line} ends. */
  public long lineWidth() {
    return (ended().count() - 1) * 10;
  }

  /** The heights of the bars that have ended, as a line for a small version. */
  public String line() {
    return ended()
        .map(bar -> bar.x() + "," + (bar.blocks().isEmpty() ? 100 : (int) bar.blocks().get(0).y()))
        .collect(Collectors.joining(" "));
  }

  private Stream<Bar> ended() {
    return bars.stream().filter(bar -> !bar.style().equals("open"));
  }

  private static Bar bar(
      int x, Activity.Step step, List<Measure> measures, long top, DateTimeFormatter clock) {
    List<Block> blocks = new ArrayList<>();
    List<String> words = new ArrayList<>();
    Activity.Tally tally = step.total();
    float y = 100;
    for (Measure measure : measures) {
      long value = measure.value().applyAsLong(tally);
      words.add(Text.number(value) + " " + measure.label());
      if (value > 0) {
        // One failure among thousands is still to be seen.
        float height = Math.max(1, Math.round(1000f * value / top) / 10f);
        y -= height;
        blocks.add(new Block(y, height, measure.tone()));
      }
    }
    String style = !step.counted() ? "uncounted" : step.open() ? "open" : "";
    String title = clock.format(step.start()) + " UTC: " + String.join(", ", words);
    return new Bar(x, title + (style.isEmpty() ? "" : " so far"), style, blocks);
  }

  /** The first round number at or above the value whose half is whole too. */
  private static long roundUp(long value) {
    for (long scale = 1; ; scale *= 10) {
      for (int factor : new int[] {4, 6, 8, 10, 12, 16, 20, 24, 30}) {
        if (factor * scale >= value) {
          return factor * scale;
        }
      }
    }
  }
}
