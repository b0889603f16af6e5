package dev.catbird.cli;

import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.regex.Pattern;

/** Keeps passwords and keys out of messages and logs, whichever library wrote the text. */
final class Secrets {
  private static final String MASK = "***";

  /** From this length on, a secret does not turn up inside other text by chance. */
  private static final int UNMISTAKABLE = 10;

  private static final Pattern ORDINARY = Pattern.compile("[a-z]+|\\d{1,5}");
  private static final Pattern URL_PASSWORD = Pattern.compile("(://[^\\s:/@]{0,256}:)(\\S+)(?=@)");
  private static final Pattern PASSWORD_SETTING =
      Pattern.compile("(?i)(password=)(?:\"[^\"]*\"|'[^']*'|[^&\\s]+)");
  private static final Pattern CREDENTIAL = Pattern.compile("(?i)^(?:Bearer|Basic) +(\\S+)");

  // The longest first, or masking one that is part of another would leave the other's rest.
  private final Map<String, Pattern> known =
      new ConcurrentSkipListMap<>(
          Comparator.comparingInt(String::length).reversed().thenComparing(String::compareTo));

  /** Remembers a secret, and any password or token that is part of it. Returns the secret. */
  String add(String secret) {
    remember(secret);
    URL_PASSWORD.matcher(secret).results().forEach(url -> remember(url.group(2)));
    CREDENTIAL.matcher(secret).results().forEach(header -> remember(header.group(1)));
    return secret;
  }

  String hide(String text) {
    String hidden = text;
    for (Pattern secret : known.values()) {
      hidden = secret.matcher(hidden).replaceAll(MASK);
    }
    hidden = URL_PASSWORD.matcher(hidden).replaceAll("$1" + MASK);
    return PASSWORD_SETTING.matcher(hidden).replaceAll("$1" + MASK);
  }

  private void remember(String secret) {
    if (!secret.isBlank()) {
      known.put(secret, Pattern.compile(placesOf(secret)));
    }
  }

  // A mask where the reader knows what stood there, as in database "***", gives the secret away.
  private static String placesOf(String secret) {
    String literal = Pattern.quote(secret);
    if (secret.length() >= UNMISTAKABLE) {
      return literal;
    }
    String before =
        ORDINARY.matcher(secret).matches() ? "(?<==[\"']?|Bearer |Basic )" : "(?<!\\p{Alnum})";
    return before + literal + "(?!\\p{Alnum})";
  }
}
