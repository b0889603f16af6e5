package dev.catbird.cli;

import static picocli.CommandLine.ScopeType.INHERIT;

import dev.catbird.job.Count;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** Prints a command's result on standard output, for people or as JSON. */
final class Results {
  private final PrintWriter out;

  @Option(names = "--json", scope = INHERIT, description = "Print JSON, for scripts.")
  private boolean json;

  Results(Host host) {
    this.out = host.terminal().out();
  }

  boolean isJson() {
    return json;
  }

  /** One line: the sentence or the value. */
  void print(String sentence, Object value) {
    out.println(json ? Harmless.json(value) : Harmless.line(sentence));
  }

  /** Lines for people, which must be harmless already, or else the value. */
  void print(List<String> lines, Object value) {
    (json ? List.of(Harmless.json(value)) : lines).forEach(out::println);
  }

  /** One line of many, of which only the form that is printed is made. */
  void row(Supplier<List<Object>> cells, Supplier<Fields> fields) {
    if (json) {
      out.println(Harmless.json(fields.get()));
      return;
    }
    String gap = "";
    for (Object cell : cells.get()) {
      out.print(gap);
      out.print(Table.cell(cell));
      gap = "  ";
    }
    out.println();
  }

  <T> void list(String name, List<T> items, Table<T> table, Function<T, Fields> fields) {
    print(
        items.isEmpty() ? List.of("No " + name + ".") : table.lines(items),
        items.stream().map(fields).toList());
  }

  /** Reports a change that may have been in force already, which is no error. */
  void changed(String kind, String name, String state, boolean changed) {
    print(
        (changed ? "%s \"%s\" is now %s." : "%s \"%s\" was %s already.")
            .formatted(kind, name, state),
        new Fields().with("name", name).with("changed", changed));
  }

  /** Reports how many were changed: "Purged 3 jobs." */
  void counted(String done, long changed, String noun) {
    print(done + " " + count(changed, noun) + ".", new Fields().with("changed", changed));
  }

  /** Flushes, and says whether anybody still reads. */
  boolean isRead() {
    return !out.checkError();
  }

  /** "1 job", "about 12,000 jobs". */
  static String count(Count count, String noun) {
    return String.format(
        Locale.ROOT,
        "%s%,d %s%s",
        count.exact() ? "" : "about ",
        count.value(),
        noun,
        count.value() == 1 ? "" : "s");
  }

  static String count(long count, String noun) {
    return count(new Count(count, true), noun);
  }
}
