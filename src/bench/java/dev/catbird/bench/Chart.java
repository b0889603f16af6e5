package dev.catbird.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Draws Catbird beside its peers, from the latest report of each measure. */
final class Chart implements Measure {
  private static final Path FILE = Path.of("docs", "performance.svg");

  private static final int WIDTH = 760;
  private static final int MARGIN = 20;
  private static final int BARS_AT = 150;
  private static final int LONGEST_BAR = 490;
  private static final int LINE = 24;

  // With a ground of its own, since a page's theme need not be the system's.
  private static final String SVG =
      """
      <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" role="img">
      <title>Catbird beside its peers</title>
      <style>
      text { font: 14px system-ui, sans-serif; fill: #1f2328 }
      .title, text.ours { font-weight: 600 }
      .note { font-size: 12px; font-weight: 400; fill: #59636e }
      rect { fill: #a5aeb8 } rect.ours { fill: #0969da } rect.ground { fill: #fff }
      @media (prefers-color-scheme: dark) {
        text { fill: #f0f6fc } .note { fill: #9198a1 }
        rect { fill: #656c76 } rect.ours { fill: #4493f8 } rect.ground { fill: #0d1117 }
      }
      </style>
      <rect class="ground" width="100%%" height="100%%" rx="6"/>
      %3$s</svg>
      """;
  private static final String HEADING =
      """
      <text class="title" x="%d" y="%d">%s <tspan class="note" dx="6">%s is better</tspan></text>
      """;
  private static final String BAR =
      """
      <text class="%1$s" x="%2$d" y="%3$d">%4$s</text>
      <rect class="%1$s" x="%5$d" y="%6$d" width="%7$d" height="16" rx="2"/>
      <text class="%1$s" x="%8$d" y="%3$d">%9$s</text>
      """;
  private static final String NOTE = "<text class=\"note\" x=\"%d\" y=\"%d\">%s</text>\n";

  /** Shows the measure's first row. */
  private record Panel(String measure, String title, Unit unit) {}

  private static final List<Panel> PANELS =
      List.of(
          new Panel("drain", "Jobs drained", Unit.PER_SECOND),
          new Panel("bulk", "Jobs enqueued in bulk", Unit.PER_SECOND),
          new Panel("pull", "Jobs pulled and completed", Unit.PER_SECOND),
          new Panel("workflows", "Workflows of three jobs", Unit.PER_SECOND),
          new Panel("latency", "Enqueue to start in one process, median", Unit.MICROSECONDS),
          new Panel("wal", "WAL for a job", Unit.BYTES));

  @Override
  public String id() {
    return "chart";
  }

  @Override
  public boolean runsUnasked() {
    return false;
  }

  @Override
  public List<Row> run(Arena arena) throws IOException {
    StringBuilder body = new StringBuilder();
    Set<String> conditions = new LinkedHashSet<>();
    int y = MARGIN + LINE / 2;
    for (Panel panel : PANELS) {
      Report report = Report.read(panel.measure());
      conditions.addAll(report.conditions().lines().toList());
      y = draw(panel, report.rows().get(0).medians(), y, body) + LINE / 2;
    }
    for (String line : conditions) {
      body.append(format(NOTE, MARGIN, y, line));
      y += LINE * 2 / 3;
    }
    Files.writeString(FILE, format(SVG, WIDTH, y, body));
    Progress.log("wrote %s", FILE);
    return List.of();
  }

  /** Best first, with bars that start at zero. Returns where the next line goes. */
  private static int draw(Panel panel, Map<String, Double> medians, int top, StringBuilder body) {
    Unit unit = panel.unit();
    body.append(
        format(HEADING, MARGIN, top, panel.title(), unit == Unit.PER_SECOND ? "more" : "less"));
    double most = Collections.max(medians.values());
    int y = top + LINE;
    for (String name :
        medians.keySet().stream()
            .sorted(Comparator.comparing(medians::get, unit.bestFirst()))
            .toList()) {
      int length = (int) Math.ceil(LONGEST_BAR * medians.get(name) / most);
      body.append(
          format(
              BAR,
              name.equals(Row.CATBIRD) ? "ours" : "peer",
              MARGIN,
              y,
              name,
              BARS_AT,
              y - 13,
              length,
              BARS_AT + length + 8,
              unit.format(medians.get(name))));
      y += LINE;
    }
    return y;
  }

  private static String format(String template, Object... values) {
    return String.format(Locale.ROOT, template, values);
  }
}
