package dev.catbird.cli;

/** Sets up the process's log. */
interface Logging {
  enum Level {
    TRACE,
    DEBUG,
    INFO,
    WARN,
    ERROR,
    OFF
  }

  enum Format {
    TEXT,
    JSON
  }

  void configure(Level level, Format format);
}
