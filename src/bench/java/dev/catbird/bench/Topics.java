package dev.catbird.bench;

/** The topics that benchmark messages are spread over, in turn. */
final class Topics {
  /** The setting for how many there are. Without it, each message has its own. */
  static final String COUNT = "topics";

  private Topics() {}

  static String of(int number, int count) {
    return "record." + (count == 0 ? number : number % count) + ".updated";
  }
}
