package dev.catbird.cli;

import static picocli.CommandLine.ScopeType.INHERIT;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Parses the arguments, runs the command, and turns its outcome into an exit code. */
final class Cli {
  private final Host host;

  Cli(Host host) {
    this.host = host;
  }

  @Command(
      name = "catbird",
      description = "Jobs, a durable stream and an outbox relay on PostgreSQL.",
      synopsisSubcommandLabel = "COMMAND",
      exitCodeListHeading = "%nExit codes:%n")
  static final class Root {
    @Option(
        names = {"-h", "--help"},
        usageHelp = true,
        scope = INHERIT,
        description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Print the version.")
    boolean version;
  }

  int execute(String... args) {
    try {
      // The JVM puts this in place of the bytes that the locale cannot decode.
      if (Stream.of(args).anyMatch(arg -> arg.contains("\ufffd"))) {
        return report(
            new Failure(
                Exit.USAGE,
                "An argument has characters that this locale cannot read. Set LC_ALL=C.UTF-8."));
      }
      return parser(args.length == 0 ? "" : args[0]).execute(args);
    } finally {
      host.terminal().out().flush();
      host.terminal().err().flush();
    }
  }

  /** Knows only the command of this name if there is one, since describing each takes time. */
  CommandLine parser(String first) {
    Map<String, Supplier<Object>> commands = commands();
    CommandLine root = new CommandLine(new Root());
    commands.forEach(
        (name, command) -> {
          if (name.equals(first) || !commands.containsKey(first)) {
            root.addSubcommand(name, command.get());
          }
        });
    Map<String, String> codes = new LinkedHashMap<>();
    Stream.of(Exit.values()).forEach(exit -> codes.put("" + exit.code(), exit.meaning()));
    root.getCommandSpec().version(VersionCommand.line()).usageMessage().exitCodeList(codes);
    return root.setOut(host.terminal().out())
        .setErr(host.terminal().err())
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setUsageHelpWidth(100)
        .setUsageHelpLongOptionsMaxWidth(30)
        .registerConverter(Duration.class, converter(Times::duration))
        .registerConverter(Instant.class, converter(Times::instant))
        .setParameterExceptionHandler((e, args) -> misused(e))
        .setExecutionExceptionHandler((e, command, parsed) -> failed(e, parsed));
  }

  private Map<String, Supplier<Object>> commands() {
    Map<String, Supplier<Object>> commands = new LinkedHashMap<>();
    commands.put("setup", () -> new SetupCommand(host));
    commands.put("run", () -> new RunCommand(host));
    commands.put("validate-config", () -> new ValidateConfigCommand(host));
    commands.put("dead-letters", () -> new DeadLettersCommand(host));
    commands.put("remove-publisher", () -> new RemovePublisherCommand(host));
    commands.put("migrate", () -> new MigrateCommand(host));
    commands.put("queues", () -> new QueuesCommand(host));
    commands.put("jobs", () -> new JobsCommand(host));
    commands.put("enqueue", () -> new EnqueueCommand(host));
    commands.put("publish", () -> new PublishCommand(host));
    commands.put("signal", () -> new SignalCommand(host));
    commands.put("tail", () -> new TailCommand(host));
    commands.put("cursors", () -> new CursorsCommand(host));
    commands.put("schedules", () -> new SchedulesCommand(host));
    commands.put("dashboard", () -> new DashboardCommand(host));
    commands.put("version", () -> new VersionCommand(host));
    return commands;
  }

  private static <T> CommandLine.ITypeConverter<T> converter(Function<String, T> parse) {
    return text -> {
      try {
        return parse.apply(text);
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(e.getMessage());
      }
    };
  }

  private int misused(ParameterException e) {
    CommandLine command = e.getCommandLine();
    host.note("catbird: " + e.getMessage());
    if (!command.getSubcommands().isEmpty() && e.getClass() == ParameterException.class) {
      command.usage(host.terminal().err());
    } else {
      UnmatchedArgumentException.printSuggestions(e, host.terminal().err());
      host.note("See \"" + command.getCommandSpec().qualifiedName() + " --help\".");
    }
    return Exit.USAGE.code();
  }

  private int failed(Exception e, ParseResult parsed) {
    List<Object> commands =
        parsed.asCommandLineList().stream().map(c -> c.getCommandSpec().userObject()).toList();
    boolean relay = commands.stream().anyMatch(RelayCommand.class::isInstance);
    Failure failure = Failure.of(e, relay).orElseGet(() -> unforeseen(e));
    boolean json = commands.stream().anyMatch(c -> c instanceof RunCommand run && run.logsJson());
    return json ? reportAsJson(failure) : report(failure);
  }

  // Not through the logger, whose level may be off.
  private int reportAsJson(Failure failure) {
    LogEntry entry =
        new LogEntry(
            Instant.now(),
            "ERROR",
            RunCommand.class.getName(),
            Thread.currentThread().getName(),
            String.valueOf(failure.getMessage()),
            Optional.empty());
    host.terminal().err().print(entry.format(Logging.Format.JSON, host.secrets()));
    return failure.exit().code();
  }

  private static Failure unforeseen(Exception e) {
    StringWriter trace = new StringWriter();
    e.printStackTrace(new PrintWriter(trace));
    return new Failure(Exit.FAILED, "This was not foreseen, and may be a bug:\n" + trace);
  }

  private int report(Failure failure) {
    host.terminal().out().flush();
    host.note("catbird: " + failure.getMessage());
    return failure.exit().code();
  }
}
