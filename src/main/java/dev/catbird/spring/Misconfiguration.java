package dev.catbird.spring;

import dev.catbird.error.CatbirdException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.util.ClassUtils;

/** Stops start-up, and says what to change. */
final class Misconfiguration extends CatbirdException {
  private final String problem;
  private final String action;

  Misconfiguration(String problem, String action) {
    this(problem, action, null);
  }

  Misconfiguration(String problem, String action, @Nullable Throwable cause) {
    super(problem + " " + action, cause);
    this.problem = problem;
    this.action = action;
  }

  /** Runs work that checks its arguments, and blames a refusal on {@code source}. */
  static <T> T blame(Object source, Supplier<T> work) {
    try {
      return work.get();
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new Misconfiguration(source + ": " + e.getMessage(), "Correct " + source + ".", e);
    }
  }

  /** Refuses a feature whose optional library, known by one of its classes, is absent. */
  static void requireLibrary(String feature, String artifact, String className) {
    if (!ClassUtils.isPresent(className, Misconfiguration.class.getClassLoader())) {
      throw new Misconfiguration(
          feature + " needs a library that is not on the class path.",
          "Add the dependency " + artifact + ".");
    }
  }

  /** Has Boot print the problem and the action, in place of a stack trace. */
  static final class Analyzer extends AbstractFailureAnalyzer<Misconfiguration> {
    @Override
    protected FailureAnalysis analyze(Throwable root, Misconfiguration cause) {
      return new FailureAnalysis(cause.problem, cause.action, cause);
    }
  }
}
