package dev.catbird.bench;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** The rows as aligned Markdown, with their notes beneath. */
record Table(List<Row> rows, Map<String, String> absentPeers) {
  String render() {
    Set<String> columns = new LinkedHashSet<>();
    rows.forEach(row -> columns.addAll(row.cells().keySet()));
    columns.addAll(absentPeers.keySet());

    List<String> header = new ArrayList<>(List.of("Measure"));
    header.addAll(columns);
    header.addAll(List.of("Ratio (range)", "Target", "Result"));
    List<List<String>> lines = new ArrayList<>();
    lines.add(header);
    lines.add(header.stream().map(title -> "---").toList());
    rows.forEach(row -> lines.add(cells(row, columns)));
    return align(lines) + "\n" + notes();
  }

  private List<String> cells(Row row, Set<String> columns) {
    List<String> cells = new ArrayList<>(List.of(row.measure()));
    for (String column : columns) {
      cells.add(row.cells().getOrDefault(column, absentPeers.containsKey(column) ? "not run" : ""));
    }
    cells.addAll(List.of(row.ratio(), row.target(), row.verdict()));
    return cells;
  }

  private static String align(List<List<String>> lines) {
    int[] widths =
        IntStream.range(0, lines.get(0).size())
            .map(i -> lines.stream().mapToInt(line -> line.get(i).length()).max().orElseThrow())
            .toArray();
    StringBuilder text = new StringBuilder();
    for (List<String> line : lines) {
      for (int i = 0; i < widths.length; i++) {
        text.append(("| %-" + widths[i] + "s ").formatted(line.get(i)));
      }
      text.append("|\n");
    }
    return text.toString();
  }

  private String notes() {
    StringBuilder text = new StringBuilder();
    absentPeers.forEach(
        (peer, reason) -> text.append("- %s was not run: %s.\n".formatted(peer, reason)));
    for (Row row : rows) {
      if (!row.notes().isEmpty()) {
        text.append("- %s: %s.\n".formatted(row.measure(), String.join("; ", row.notes())));
      }
    }
    return text.toString();
  }
}
