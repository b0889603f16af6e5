package dev.catbird.examples;

import static dev.catbird.examples.Deposits.ARCHIVE;
import static dev.catbird.examples.Deposits.DECISION;
import static dev.catbird.examples.Deposits.EXTRACT;
import static dev.catbird.examples.Deposits.PUBLISH;
import static dev.catbird.examples.Deposits.REVIEW;
import static dev.catbird.examples.Deposits.SCAN;
import static dev.catbird.examples.Deposits.SCANNED;
import static dev.catbird.examples.Deposits.SUBMITTED;

import com.sun.net.httpserver.HttpServer;
import dev.catbird.Catbird;
import dev.catbird.examples.Deposits.Decision;
import dev.catbird.examples.Deposits.Deposit;
import dev.catbird.examples.Deposits.ScanResult;
import dev.catbird.http.JdkAdapter;
import dev.catbird.http.Request;
import dev.catbird.http.Response;
import dev.catbird.job.Job;
import dev.catbird.job.JobHandler;
import dev.catbird.job.SignalResult;
import dev.catbird.wire.Fragment;
import dev.catbird.wire.Grant;
import dev.catbird.wire.Match;
import dev.catbird.wire.Renderer;
import dev.catbird.wire.Wire;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A page that shows the workflow of {@link Deposits} as it advances, and sends its signal. */
public final class LiveDeposit implements AutoCloseable {
  record Step(String state, String text) {}

  private static final Pattern DEPOSIT = Pattern.compile("/deposits/([0-9]{1,18})");
  private static final String HTMX = "/META-INF/resources/webjars/htmx.org/2.0.8/dist/htmx.min.js";

  private final Catbird catbird;
  private final Duration pace;
  private final Wire wire;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newFixedThreadPool(8);

  /** {@code pace} is how long a step pretends to work. */
  LiveDeposit(Catbird catbird, byte[] secret, int port, Duration pace) throws IOException {
    this.catbird = catbird;
    this.pace = pace;

    Renderer renderer =
        Renderer.of("deposit.{id}.{step}", LiveDeposit::renderStep)
            .with("deposit.*.review", LiveDeposit::renderButtons);
    wire = Wire.create(catbird, renderer, secret);

    server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 1024);
    server.setExecutor(threads);
    JdkAdapter.mount(server, "/wire", wire);
    JdkAdapter.mount(server, "/", this::handle);
    server.start();
  }

  public static void main(String[] arguments) throws IOException {
    // Lets the server of JDK 17 forget connections whose clients have gone.
    System.setProperty("sun.net.httpserver.maxRspTime", "3600");
    byte[] secret = new byte[32];
    new SecureRandom().nextBytes(secret);
    try (Database database = Database.open();
        Catbird catbird = Catbird.builder(database.pool()).withSchema(database.schema()).build()) {
      catbird.migrate();
      try (LiveDeposit application = new LiveDeposit(catbird, secret, 0, Duration.ofSeconds(2))) {
        application.startWorkers();
        System.out.println("Open " + application.url() + ", and press Enter here to stop.");
        System.in.read();
      }
    }
  }

  String url() {
    return "http://127.0.0.1:" + port() + "/";
  }

  int port() {
    return server.getAddress().getPort();
  }

  void startWorkers() {
    catbird
        .runtime()
        .handle(SUBMITTED, Deposits::submitted)
        .handle(EXTRACT, shown("extract", "214 pages", job -> {}))
        .handle(SCAN, shown("scan", "Clean", this::scan))
        .handle(REVIEW, this::review)
        .handle(PUBLISH, shown("outcome", "Published", job -> {}))
        .handle(ARCHIVE, shown("outcome", "Archived", job -> {}))
        .start();
  }

  @Override
  public void close() {
    wire.close();
    server.stop(0);
    threads.shutdown();
  }

  private JobHandler<Deposit> shown(String step, String result, JobHandler<Deposit> work) {
    return job -> {
      String topic = "deposit." + job.workflowId() + "." + step;
      catbird.publish(topic, new Step("running", "Working")); // at once
      Thread.sleep(pace.toMillis());
      work.handle(job);
      job.publish(topic, new Step("done", result)); // with the completion
    };
  }

  private void scan(Job<Deposit> job) throws InterruptedException {
    Thread.sleep(pace.toMillis());
    job.setOutput(SCANNED, new ScanResult(true));
    job.publish("deposit." + job.workflowId() + ".review", new Step("asking", "Your decision"));
  }

  private void review(Job<Deposit> job) {
    Deposits.review(job);
    boolean approved = job.signalIfReceived(DECISION).map(Decision::approved).orElse(false);
    Step decided = new Step("done", approved ? "Approved" : "Rejected");
    job.publish("deposit." + job.workflowId() + ".review", decided);
  }

  private static void renderStep(Match match, Fragment fragment) {
    Step step = match.last().payload(Step.class);
    fragment
        .replace("span", match.variable("step"))
        .attribute("class", step.state())
        .text(step.text());
  }

  private static void renderButtons(Match match, Fragment fragment) {
    fragment.replace("div", "buttons");
    if (match.last().payload(Step.class).state().equals("asking")) {
      for (String label : List.of("Approve", "Reject")) {
        fragment.element("button").attribute("name", "choice").attribute("value", label);
        fragment.text(label).end();
      }
    }
  }

  private Response handle(Request request) throws IOException {
    Matcher deposit = DEPOSIT.matcher(request.path());
    if (request.method().equals("POST")) {
      if (!request.header("Sec-Fetch-Site").orElse("same-origin").equals("same-origin")) {
        return Response.text(403, "Only this application's own pages may post here.");
      }
      return deposit.matches() ? decide(Long.parseLong(deposit.group(1)), request) : submit();
    }
    if (deposit.matches()) {
      return page(Long.parseLong(deposit.group(1)));
    }
    return switch (request.path()) {
      case "/" -> Response.html(200, DepositPages.start());
      case "/htmx.js" -> Response.of(200, "text/javascript", htmx());
      default -> Response.text(404, "Not found.");
    };
  }

  private Response submit() {
    long workflow = catbird.enqueue(SUBMITTED, new Deposit("thesis.pdf")).id();
    return Response.redirect("/deposits/" + workflow);
  }

  private Response page(long workflow) {
    if (catbird.workflowStatus(workflow).isEmpty()) {
      return Response.text(404, "There is no such deposit.");
    }
    // The deposit's messages are its whole state, so the page replays all that are kept.
    long position = catbird.oldestPosition() - 1;
    String token = wire.token(Grant.of("deposit." + workflow + ".#"));
    String events = "/wire/events?token=" + token + "&after=" + position;
    return Response.html(200, DepositPages.deposit(workflow, events));
  }

  private Response decide(long workflow, Request request) {
    Decision decision = new Decision(request.form("choice").orElse("").equals("Approve"));
    SignalResult result = catbird.signal(workflow, DECISION, decision);
    return result == SignalResult.ACCEPTED
        ? Response.empty(204)
        : Response.text(409, "The decision was not taken: " + result);
  }

  private static byte[] htmx() throws IOException {
    try (InputStream script = LiveDeposit.class.getResourceAsStream(HTMX)) {
      return script.readAllBytes();
    }
  }
}
