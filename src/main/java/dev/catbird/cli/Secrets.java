package dev.catbird.cli;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;

/** Keeps passwords and keys out of messages and logs, whichever library wrote the text. */
final class Secrets {
  private static final String MASK = "***";

  // Masking a shorter one wherever it occurs would garble words, and so give it away.
  private static final int SHORTEST = 10;

  private static final Pattern URL_PASSWORD = Pattern.compile("(://[^\\s:/@]{0,256}:)\\S+(?=@)");
  private static final Pattern PASSWORD_SETTING = Pattern.compile("(?i)(password=)[^&\\s]+");

  private final List<String> known = new CopyOnWriteArrayList<>();

  /** Remembers a secret, and returns it. */
  String add(String secret) {
    if (secret.length() >= SHORTEST) {
      known.add(secret);
    }
    return secret;
  }

  String hide(String text) {
    String hidden = text;
    for (String secret : known) {
      hidden = hidden.replace(secret, MASK);
    }
    hidden = URL_PASSWORD.matcher(hidden).replaceAll("$1" + MASK);
    return PASSWORD_SETTING.matcher(hidden).replaceAll("$1" + MASK);
  }
}
