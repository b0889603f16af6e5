package dev.catbird.installed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.job.Queue;
import dev.catbird.support.DatabaseFixture;
import dev.catbird.support.TestServer;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Real applications on both versions of Boot, built by Maven and run from their own jars. */
class SpringBootIT extends DatabaseFixture {
  static final List<String> BOOTS = List.of("3.5.16", "4.2.0");

  private static final Queue BOOKS = Queue.named("books");
  private static final Pattern CSRF_TOKEN = Pattern.compile("name=\"_csrf\"[^>]*value=\"([^\"]+)");

  private static final String AGGREGATOR =
      """
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>example</groupId><artifactId>all</artifactId><version>1</version>
        <packaging>pom</packaging>
        <modules>%s</modules>
      </project>""";

  @TempDir static Path projects;

  private final HttpClient http =
      HttpClient.newBuilder()
          .cookieHandler(new CookieManager())
          .followRedirects(HttpClient.Redirect.NORMAL)
          .build();
  private String site;

  @BeforeAll
  @Timeout(900)
  static void buildAll() throws Exception {
    StringBuilder modules = new StringBuilder();
    for (String boot : BOOTS) {
      modules.append(module("examples/dev/catbird/examples/shop", "shop", boot));
      modules.append(module("src/test/applications/library", "library", boot));
    }
    Files.writeString(projects.resolve("pom.xml"), AGGREGATOR.formatted(modules));
    OutsideBuild.run(projects, "package");
  }

  private static String module(String source, String name, String boot) throws IOException {
    Path pom = OutsideBuild.copy(source, projects.resolve(name + boot)).resolve("pom.xml");
    String text =
        Files.readString(pom)
            .replaceFirst("(starter-parent</artifactId>\\s*<version>)[^<]*", "$1" + boot)
            .replace("<version>1</version>", "<version>" + boot + "</version>");
    Files.writeString(
        pom, boot.startsWith("3.") ? text.replaceFirst(".*starter-flyway.*", "") : text);
    return "<module>" + name + boot + "</module>";
  }

  @ParameterizedTest(name = "Boot {0}")
  @FieldSource("BOOTS")
  void exampleWithJdbcAndNoFlyway(String boot) throws Exception {
    // A Flyway that was turned on would refuse this schema, which has a table and no history.
    String own = db.newSchema("");
    db.execute("CREATE SCHEMA " + own + " CREATE TABLE legacy (id int)");
    Program shop =
        start(
            "shop",
            boot,
            own,
            "--server.port=0",
            "--shop.report-cron=* * * * * *",
            "--spring.jackson.property-naming-strategy=SNAKE_CASE");
    site = siteOf(shop);
    shop.await("Started ShopApplication");

    assertThat(order(1500)).isEqualTo(200);
    assertThat(order(200_000)).isEqualTo(402);

    shop.await("Revenue so far: 1500 cents");
    assertThat(
            db.query(
                String.class,
                "SELECT DISTINCT payload::text FROM cb_messages WHERE payload::text <> 'null'"))
        .containsExactly("{\"order_id\":1,\"cents\":1500}");
    assertThat(
            db.query(
                String.class, "SELECT tablename::text FROM pg_tables WHERE schemaname = ?", own))
        .containsExactlyInAnyOrder("legacy", "orders", "invoices", "revenue");
    assertThat(get("/actuator/health").body())
        .containsPattern("\"catbird\":\\{[^}]*\"runtime\":\"RUNNING\"")
        .doesNotContain("DOWN");
    Wait.untilAsserted(
        () ->
            assertThat(get("/actuator/metrics/catbird.jobs.processed?tag=queue:billing").body())
                .contains("\"value\":1.0"));
    assertThat(get("/catbird/").statusCode()).isEqualTo(403);
    assertThat(get(shop.await("The dashboard is at (\\S+)").group(1)).body()).contains("billing");
    Iterator<String> feed =
        http.send(request("/feed").build(), BodyHandlers.ofLines()).body().iterator();
    order(700);
    Wait.until(() -> feed.next().contains("<p>Order[orderId=3, cents=700]</p>"));

    // With the event stream still open, which must not hold the shutdown up.
    shop.process().destroy();
    shop.process().waitFor();
    assertThat(shop.output())
        .contains("(v" + boot + ")", "Graceful shutdown complete")
        .doesNotContain("ERROR");
    assertThat(rows("cb_workers")).isZero();
  }

  @ParameterizedTest(name = "Boot {0}")
  @FieldSource("BOOTS")
  void applicationWithJpaAndItsOwnFlywayInTheSameSchema(String boot) throws Exception {
    db.execute("CREATE SCHEMA " + db.schema());

    Program library = start("library", boot, db.schema(), "--server.port=0");
    site = siteOf(library);
    library.await("Refused .*\\R");

    assertThat(library.output())
        .contains(
            "(v" + boot + ")", "Herons COMPLETED", "Illegible FAILED", "Refused was not added");
    assertThat(db.query(String.class, "SELECT title || ' ' || catalogued FROM book"))
        .containsExactlyInAnyOrder("Herons true", "Illegible false");
    assertThat(
            db.query(
                String.class,
                "SELECT b.title FROM book b JOIN cb_job_results r ON r.xmin = b.xmin"))
        .containsExactly("Herons");
    assertThat(rows("cb_jobs") + rows("cb_job_results")).isEqualTo(2);
    assertThat(catbird().readAfter(0, 10, "book.added").messages())
        .map(message -> message.payload(String.class))
        .containsExactly("Herons", "Illegible");
    assertThat(db.query(String.class, "SELECT script FROM flyway_schema_history"))
        .containsExactly("V1__books.sql");
    assertDashboardWorksBehindSpringSecurity();
  }

  private void assertDashboardWorksBehindSpringSecurity() throws Exception {
    String pause = "/catbird/queue/pause?name=books";
    assertThat(submit(pause, "", "same-origin").uri()).hasPath("/login");
    Matcher token = CSRF_TOKEN.matcher(get("/login").body());
    assertThat(token.find()).isTrue();
    submit("/login", "username=librarian&password=shelves&_csrf=" + token.group(1), "same-origin");

    assertThat(submit("/books", "", "same-origin").statusCode()).isEqualTo(403);
    assertThat(submit(pause, "", "cross-site").body()).contains("only from the dashboard");
    assertThat(catbird().queueStatus(BOOKS).isPaused()).isFalse();
    assertThat(submit(pause, "", "same-origin").statusCode()).isEqualTo(200);
    assertThat(catbird().queueStatus(BOOKS).isPaused()).isTrue();
  }

  private static String siteOf(Program application) throws IOException {
    return "http://127.0.0.1:" + application.await("Tomcat started on port (\\d+) ").group(1);
  }

  /** Posts a form as a browser does. */
  private HttpResponse<String> submit(String path, String form, String from) throws Exception {
    HttpRequest.Builder post =
        request(path)
            .header("Accept", "text/html")
            .header("Content-Type", "application/x-www-form-urlencoded")
            .header("Sec-Fetch-Site", from)
            .POST(BodyPublishers.ofString(form));
    return http.send(post.build(), BodyHandlers.ofString());
  }

  @ParameterizedTest(name = "Boot {0}")
  @FieldSource("BOOTS")
  void misconfigurationIsReportedAsBootReportsItsOwn(String boot) throws Exception {
    Program shop =
        start(
            "shop",
            boot,
            "public",
            "--spring.main.web-application-type=none",
            "--spring.sql.init.mode=never",
            "--catbird.data-source=reports");

    assertThat(shop.process().waitFor()).isOne();
    assertThat(shop.output())
        .containsSubsequence(
            "APPLICATION FAILED TO START",
            "no DataSource bean has that name",
            "Action:",
            "[dataSource]");
  }

  private Program start(String name, String boot, String ownSchema, String... more)
      throws IOException {
    String url = TestServer.jdbcUrl();
    List<String> arguments = new ArrayList<>();
    arguments.addAll(List.of("-jar", "target/" + name + "-" + boot + ".jar"));
    arguments.add(
        "--spring.datasource.url="
            + url
            + (url.contains("?") ? "&" : "?")
            + "currentSchema="
            + ownSchema);
    arguments.add("--catbird.schema=" + db.schema());
    arguments.addAll(List.of(more));
    return db.closeLater(Program.java(projects.resolve(name + boot), arguments));
  }

  private int order(int cents) throws IOException, InterruptedException {
    HttpRequest post = request("/orders?cents=" + cents).POST(BodyPublishers.noBody()).build();
    return http.send(post, BodyHandlers.discarding()).statusCode();
  }

  private HttpResponse<String> get(String path) throws IOException, InterruptedException {
    return http.send(request(path).build(), BodyHandlers.ofString());
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(site + path));
  }
}
