package dev.catbird.cli;

import dev.catbird.codec.Json;
import dev.catbird.job.Signal;
import dev.catbird.job.SignalResult;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(description = "Send a signal to a workflow.")
final class SignalCommand extends OperatorCommand implements Runnable {
  @Parameters(index = "0", paramLabel = "WORKFLOW", description = "The id of its first job.")
  private long workflow;

  @Parameters(index = "1", paramLabel = "NAME", description = "The signal's name.")
  private String name = "";

  @Parameters(index = "2", arity = "0..1", paramLabel = "JSON", description = "The signal's value.")
  private @Nullable String json;

  @Mixin private PayloadOptions payload = new PayloadOptions();

  SignalCommand(Host host) {
    super(host);
  }

  @Override
  public void run() {
    Json value =
        payload
            .read(host, json)
            .orElseThrow(() -> new Failure(Exit.USAGE, "A signal needs a value, such as true."));
    connect(catbird -> report(catbird.signal(workflow, Signal.named(name, Json.class), value)));
  }

  private void report(SignalResult result) {
    String sentence =
        switch (result) {
          case ACCEPTED -> "Workflow " + workflow + " accepted the signal.";
          case ALREADY_SENT -> "Workflow " + workflow + " has had this signal; the first stays.";
          case TOO_LATE -> "The signal's deadline in workflow " + workflow + " has passed.";
          case WORKFLOW_ENDED -> "Workflow " + workflow + " has ended.";
          case UNKNOWN_WORKFLOW -> "There is no workflow " + workflow + ".";
        };
    if (result == SignalResult.ACCEPTED || results.isJson()) {
      results.print(sentence, new Fields().with("result", result));
    }
    if (result != SignalResult.ACCEPTED) {
      throw new Failure(
          result == SignalResult.UNKNOWN_WORKFLOW ? Exit.NOT_FOUND : Exit.REFUSED, sentence);
    }
  }
}
