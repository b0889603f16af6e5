package dev.catbird.wire;

import dev.catbird.error.internal.Require;
import gg.jte.html.escape.Escape;
import gg.jte.output.StringOutput;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The HTML that a handler writes. Text and attribute values are escaped; only {@link #raw} is not.
 * Each method adds to this fragment and returns it. Elements that are left open are ended for you.
 */
public final class Fragment {
  private static final Pattern NAME = Pattern.compile("[a-zA-Z][\\w:.-]*");
  private static final Pattern CODE_ATTRIBUTE =
      Pattern.compile("on[a-z]+|srcdoc|(data-)?hx-(on.*|vars)");
  private static final Set<String> CODE_ELEMENTS = Set.of("script", "style");
  private static final Set<String> VOID_ELEMENTS =
      Set.of(
          "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source",
          "track", "wbr");

  private final boolean delivered;
  private final StringOutput content = new StringOutput(256);
  // Apart, because htmx would swap them before the content, which may hold their targets.
  private final StringOutput replacements = new StringOutput(256);
  private final Deque<String> open = new ArrayDeque<>();
  private StringOutput html = content;
  private boolean inStartTag;

  private Fragment(boolean delivered) {
    this.delivered = delivered;
  }

  /** One that a page will swap in. */
  static Fragment forDelivery() {
    return new Fragment(true);
  }

  /** One that is shown as it was written. */
  static Fragment forNewPage() {
    return new Fragment(false);
  }

  /**
   * Starts an element. One that has no content, such as {@code br}, needs no {@link #end}.
   *
   * @throws IllegalArgumentException for {@code script} and {@code style}, whose text is code
   */
  public Fragment element(String name) {
    return start(name, false);
  }

  private Fragment start(String name, boolean replaces) {
    String lowerCase = checked("element", name);
    if (CODE_ELEMENTS.contains(lowerCase)) {
      throw isCode(name);
    }
    endStartTag();
    if (replaces && delivered && open.isEmpty()) {
      html = replacements;
      // Parsed on its own: after an element that is no part of a table, a row's tags are ignored.
      html.writeContent("<template>");
    }
    html.writeContent("<" + name);
    inStartTag = true;
    if (!VOID_ELEMENTS.contains(lowerCase)) {
      open.push(name);
    }
    return this;
  }

  /**
   * Gives the element that was just started an attribute. The value cannot leave its quotes, but
   * its meaning is not checked: a link's scheme is yours to vouch for.
   *
   * @throws IllegalArgumentException for one whose value is code, such as {@code onclick}
   * @throws IllegalStateException if the element has content already
   */
  public Fragment attribute(String name, Object value) {
    if (CODE_ATTRIBUTE.matcher(checked("attribute", name)).matches()) {
      throw isCode(name);
    }
    if (!inStartTag) {
      throw new IllegalStateException(
          "The attribute \"" + name + "\" must follow its element, before any content.");
    }
    String text = Require.present("The value of " + name, value).toString();
    html.writeContent(" " + name + "=\"");
    Escape.htmlAttribute(text, html);
    html.writeContent("\"");
    return this;
  }

  /** Starts an element that takes the place of the page's element with this id. */
  public Fragment replace(String element, String id) {
    return start(element, true).attribute("id", id).attribute("hx-swap-oob", "true");
  }

  /** Writes a value's {@code toString()} as text. */
  public Fragment text(Object value) {
    String text = Require.present("The text", value).toString();
    endStartTag();
    Escape.htmlContent(text, html);
    return this;
  }

  /** Writes markup as it stands: a constant, or the output of a template engine that escapes. */
  public Fragment raw(String markup) {
    endStartTag();
    html.writeContent(Require.present("The markup", markup));
    return this;
  }

  /** Ends the innermost open element. */
  public Fragment end() {
    if (open.isEmpty()) {
      throw new IllegalStateException("There is no open element to end.");
    }
    endStartTag();
    html.writeContent("</" + open.pop() + ">");
    leaveEndedReplacement();
    return this;
  }

  /** The parts, in the order in which to swap them. */
  List<String> finish() {
    endStartTag();
    while (!open.isEmpty()) {
      end();
    }
    return Stream.of(content.toString(), replacements.toString())
        .filter(part -> !part.isEmpty())
        .toList();
  }

  private void endStartTag() {
    if (inStartTag) {
      html.writeContent(">");
      inStartTag = false;
      leaveEndedReplacement();
    }
  }

  private void leaveEndedReplacement() {
    if (html == replacements && open.isEmpty()) {
      html.writeContent("</template>");
      html = content;
    }
  }

  private static String checked(String kind, String name) {
    if (!NAME.matcher(Require.present("The " + kind + "'s name", name)).matches()) {
      throw new IllegalArgumentException(
          "An %s's name is a letter, and then letters, digits and \"-_:.\". Markup goes to raw()."
              .formatted(kind));
    }
    return name.toLowerCase(Locale.ROOT);
  }

  private static IllegalArgumentException isCode(String name) {
    return new IllegalArgumentException(
        "\"" + name + "\" holds code, which escaping does not make safe. Write it with raw().");
  }
}
