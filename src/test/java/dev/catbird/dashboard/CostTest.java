package dev.catbird.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Counts the rows that pages read, in a transaction that the dashboard's reads join. */
class CostTest extends DashboardFixture {
  private static final String ADD =
      """
      WITH live AS (
        INSERT INTO cb_jobs (id, message_id, due_at, priority, payload_size, queue, type)
        SELECT id, id, cb_now(), 0, 0, 'main', 'other' FROM unnest(cb_next_ids(?)) AS id),
      ended AS (
        INSERT INTO cb_job_results (
          id, message_id, due_at, ended_at, priority, attempts, state, grouped, queue, type, workflow_id)
        SELECT id, id, cb_now(), cb_now() - id * interval '10 ms', 0, 1, 'COMPLETED', true, 'main', 'other', id
        FROM unnest(cb_next_ids(?)) AS id RETURNING id, ended_at)
      INSERT INTO cb_workflows (id, queue, state, ended_at)
      SELECT id, 'main', 'COMPLETED', ended_at FROM ended""";

  private static final String ROWS_READ =
      "SELECT sum(pg_stat_get_xact_tuples_returned(oid))::bigint FROM pg_class"
          + " WHERE relnamespace = ?::regnamespace";

  private static final List<String> PAGES =
      List.of(
          "/",
          "/queue?name=main&range=day",
          "/jobs",
          "/jobs?state=running",
          "/jobs?type=text",
          "/jobs?key=k",
          "/jobs/1",
          "/jobs/confirm?state=ready&action=cancel&all=1",
          "/jobs/confirm?type=text&action=cancel&all=1",
          "/workflows",
          "/workflows?show=running",
          "/workflows?show=failed",
          "/workflows/1",
          "/processes");

  private final AtomicReference<Dashboard> dashboard = new AtomicReference<>();
  private Connection tx;
  private Catbird joining;

  @BeforeEach
  void serveInATransaction() throws SQLException {
    failed(TEXT.job("rare").withOrderingKey("k"));
    tx = db.begin();
    // What the charts count behind a page is not the page's cost.
    joining =
        db.closeLater(
            Catbird.builder(db.pool())
                .withSchema(db.schema())
                .withCurrentTransaction(
                    () ->
                        Optional.of(tx)
                            .filter(c -> !Thread.currentThread().getName().endsWith("history")))
                .build());
    serve(request -> dashboard.get().handle(request));
  }

  @Test
  void noPageReadsMoreAsJobsPileUp() {
    db.execute(ADD, 12_000, 12_000);
    List<Long> before = PAGES.stream().map(this::rowsReadAtFirst).toList();
    db.execute(ADD, 24_000, 24_000);

    SoftAssertions.assertSoftly(
        softly -> {
          for (int i = 0; i < PAGES.size(); i++) {
            softly
                .assertThat(rowsReadAtFirst(PAGES.get(i)))
                .as(PAGES.get(i))
                .isLessThanOrEqualTo(before.get(i) * 3 / 2 + 50);
          }
        });
  }

  @Test
  void visitorsShareTheCostlyReads() {
    db.execute(ADD, 5_000, 500);
    long first = rowsReadAtFirst("/");

    long others = IntStream.range(0, 9).mapToLong(visitor -> rowsRead("/")).sum();

    // One of them may come after the shared reads have grown old.
    assertThat(first).isGreaterThan(5_000);
    assertThat(others).isLessThan(2 * first);
  }

  private long rowsReadAtFirst(String path) {
    dashboard.set(Dashboard.create(joining, request -> Access.FULL));
    return rowsRead(path);
  }

  private long rowsRead(String path) {
    long before = Sql.query(tx, Long.class, ROWS_READ, db.schema()).get(0);
    page(path);
    return Sql.query(tx, Long.class, ROWS_READ, db.schema()).get(0) - before;
  }
}
