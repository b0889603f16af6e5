package dev.catbird.dashboard.internal;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Vertices laid out in columns, from left to right, in pixels. */
public record Graph(int width, int height, List<Box> boxes, List<Edge> edges) {
  public static final int BOX_WIDTH = 196;
  public static final int BOX_HEIGHT = 72;
  private static final int COLUMN = BOX_WIDTH + 52;
  private static final int GAP = 16;
  private static final int MARGIN = 24;

  /** A vertex, and its top left corner. */
  public record Box(Vertex vertex, int x, int y) {}

  /** A curve, and its class in the style sheet. */
  public record Edge(String path, String style) {}

  /** A place in a column: for a box or, without one, for edges that pass through. */
  private static final class Slot {
    final int column;
    final @Nullable Vertex vertex;
    final List<Slot> sources;
    final BitSet ancestors = new BitSet();
    final int index;
    @Nullable Slot onward;
    int y;

    Slot(int column, @Nullable Vertex vertex, List<Slot> sources, int index) {
      this.column = column;
      this.vertex = vertex;
      this.sources = sources;
      this.index = index;
    }

    int x() {
      return MARGIN + column * COLUMN;
    }

    int height() {
      return vertex == null ? 0 : BOX_HEIGHT;
    }

    Vertex origin() {
      return vertex == null ? sources.get(0).origin() : vertex;
    }
  }

  /** Parents must come before their children; any others are passed over. */
  static Graph of(List<Vertex> vertices) {
    Map<Long, Slot> placed = new HashMap<>();
    List<List<Slot>> columns = new ArrayList<>();
    for (Vertex vertex : vertices) {
      List<Slot> parents =
          vertex.parents().stream()
              .sorted()
              .flatMap(id -> Stream.ofNullable(placed.get(id)))
              .toList();
      BitSet implied = new BitSet();
      parents.forEach(parent -> implied.or(parent.ancestors));
      int column = parents.stream().mapToInt(parent -> parent.column + 1).max().orElse(0);
      // An edge that a longer path implies is left out.
      List<Slot> sources =
          parents.stream()
              .filter(parent -> !implied.get(parent.index))
              .map(parent -> carry(parent, column - 1, columns))
              .toList();
      Slot slot = new Slot(column, vertex, sources, placed.size());
      slot.ancestors.or(implied);
      parents.forEach(parent -> slot.ancestors.set(parent.index));
      if (column == columns.size()) {
        columns.add(new ArrayList<>());
      }
      columns.get(column).add(slot);
      placed.put(vertex.first().id(), slot);
    }
    return arrange(columns);
  }

  /** Keeps a lane free from a slot to a later column, so that no edge runs behind a box. */
  private static Slot carry(Slot from, int column, List<List<Slot>> columns) {
    Slot slot = from;
    while (slot.column < column) {
      if (slot.onward == null) {
        slot.onward = new Slot(slot.column + 1, null, List.of(slot), -1);
        columns.get(slot.column + 1).add(slot.onward);
      }
      slot = slot.onward;
    }
    return slot;
  }

  private static Graph arrange(List<List<Slot>> columns) {
    int height = columns.stream().mapToInt(Graph::heightOf).max().orElse(0) + 2 * MARGIN;
    List<Box> boxes = new ArrayList<>();
    List<Edge> edges = new ArrayList<>();
    for (List<Slot> column : columns) {
      // Level with what leads to them, so that few edges cross.
      column.sort(
          Comparator.comparingDouble(
              slot -> slot.sources.stream().mapToInt(source -> source.y).average().orElse(0)));
      int top = (height - heightOf(column)) / 2;
      for (Slot slot : column) {
        slot.y = top + slot.height() / 2;
        if (slot.vertex != null) {
          boxes.add(new Box(slot.vertex, slot.x(), top));
        }
        slot.sources.forEach(source -> edges.add(edge(source, slot)));
        top += slot.height() + GAP;
      }
    }
    return new Graph(2 * MARGIN + (columns.size() - 1) * COLUMN + BOX_WIDTH, height, boxes, edges);
  }

  private static int heightOf(List<Slot> column) {
    return column.stream().mapToInt(slot -> slot.height() + GAP).sum() - GAP;
  }

  private static Edge edge(Slot from, Slot to) {
    int start = from.x() + BOX_WIDTH;
    int middle = (start + to.x()) / 2;
    int end = to.x() + (to.vertex == null ? BOX_WIDTH : 0);
    String path =
        "M"
            + start
            + " "
            + from.y
            + "C"
            + middle
            + " "
            + from.y
            + " "
            + middle
            + " "
            + to.y
            + " "
            + (to.x() - 8)
            + " "
            + to.y
            + "H"
            + end;
    boolean pending =
        from.origin().counts().counts().keySet().stream().anyMatch(state -> !state.isFinal());
    String style = pending ? "pending" : to.vertex != null && to.vertex.added() ? "added" : "done";
    return new Edge(path, to.vertex == null ? style : style + " arrow");
  }
}
