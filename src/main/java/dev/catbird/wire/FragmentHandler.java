package dev.catbird.wire;

/** Turns the messages that matched a pattern into HTML. */
@FunctionalInterface
public interface FragmentHandler {
  /**
   * Called on several threads at once, which all event streams share: keep it quick. If it throws,
   * what it wrote is dropped and it is given the messages one at a time. One that still fails is
   * logged and left out, so that it cannot stop a page for good. The page is told, with the event
   * {@code wire:skipped}.
   */
  void render(Match match, Fragment fragment) throws Exception;
}
