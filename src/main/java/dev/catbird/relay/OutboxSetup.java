package dev.catbird.relay;

import dev.catbird.error.SchemaException;
import dev.catbird.internal.store.Session;
import java.util.ArrayList;
import java.util.List;

/** Creates an outbox table with what belongs to it, and checks that it is there. */
final class OutboxSetup {
  private static final List<String> COLUMNS =
      List.of(
          "id bigint",
          "event_id uuid",
          "aggregate_type text",
          "aggregate_id text",
          "event_type text",
          "payload json",
          "headers json",
          "created_at timestamp with time zone",
          "size integer");

  // The size lets a batch be bounded in bytes without reading payloads. Every row is soon deleted,
  // so vacuum is to come early, and not to lock writers out in order to truncate.
  private static final String OUTBOX =
      """
      CREATE TABLE %s (
        id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        event_id       uuid NOT NULL DEFAULT gen_random_uuid(),
        aggregate_type text NOT NULL,
        aggregate_id   text NOT NULL CONSTRAINT aggregate_id_is_not_empty CHECK (aggregate_id <> ''),
        event_type     text NOT NULL,
        payload        json NOT NULL,
        headers        json,
        created_at     timestamptz NOT NULL DEFAULT now()
          CONSTRAINT created_at_is_in_years_1970_to_9999
          CHECK (created_at BETWEEN '1970-01-01 00:00+00' AND '9999-12-31 00:00+00'),
        size           int NOT NULL GENERATED ALWAYS AS (
            octet_length(payload::text) + coalesce(octet_length(headers::text), 0)
            + octet_length(aggregate_type) + octet_length(aggregate_id) + octet_length(event_type)) STORED
      ) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000,
              vacuum_truncate = false)""";

  private static final String ROUTES =
      """
      CREATE TABLE IF NOT EXISTS %s (
        publisher text PRIMARY KEY, event_types text[] NOT NULL, bundles boolean NOT NULL)""";

  private static final String OVERSIZED =
      """
      CREATE TABLE IF NOT EXISTS %s (
        id bigint, event_id uuid, aggregate_type text, aggregate_id text, event_type text,
        payload json, headers json, created_at timestamptz, PRIMARY KEY (event_id, id))""";

  // Transactions that notify commit one at a time, so only one open transaction does; the relay
  // keeps looking after it has been woken. One that has notified could not be prepared.
  private static final String NOTIFY_FUNCTION =
      """
      CREATE OR REPLACE FUNCTION %1$s() RETURNS trigger LANGUAGE plpgsql AS $fn$
      BEGIN
        IF current_setting('max_prepared_transactions') = '0' AND pg_try_advisory_xact_lock(%2$d, 1) THEN
          NOTIFY %3$s;
        END IF;
        RETURN NULL;
      END $fn$""";

  private static final String HAS_TRIGGER =
      "SELECT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = to_regclass(?) AND tgname = 'wake_relay')";

  private static final String ADD_TRIGGER =
      "CREATE TRIGGER wake_relay AFTER INSERT ON %s FOR EACH STATEMENT EXECUTE FUNCTION %s()";

  private static final String DROP_TRIGGER = "DROP TRIGGER wake_relay ON %s";

  private static final String FOUND_COLUMNS =
      """
      SELECT attname || ' ' || format_type(atttypid, NULL) FROM pg_attribute
      WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped""";

  private OutboxSetup() {}

  static void create(Session session, TableName table, boolean withTrigger) {
    if (columns(session, table).isEmpty()) {
      session.execute(OUTBOX.formatted(table.sql()));
    }
    session.execute(ROUTES.formatted(OutboxTable.routesOf(table).sql()));
    session.execute(OVERSIZED.formatted(OutboxTable.oversizedOf(table).sql()));
    verify(session, table);
    // Either change locks writers out, so it is made only if it is one.
    if (withTrigger == hasTrigger(session, table)) {
      return;
    }
    if (withTrigger) {
      String function = table.sibling("wake_relay").sql();
      session.execute(
          NOTIFY_FUNCTION.formatted(
              function, OutboxTable.lockKey(table), OutboxTable.channel(table)));
      session.execute(ADD_TRIGGER.formatted(table.sql(), function));
    } else {
      session.execute(DROP_TRIGGER.formatted(table.sql()));
    }
  }

  static void verify(Session session, TableName table) {
    List<String> found = columns(session, table);
    List<String> missing = new ArrayList<>(COLUMNS);
    missing.removeAll(found);
    if (!found.isEmpty() && !missing.isEmpty()) {
      throw new SchemaException(
          "The table %s is not an outbox of Catbird's: it lacks the columns %s. Rename it and run the relay's setup, or choose another table."
              .formatted(table, String.join(", ", missing)));
    }
    if (found.isEmpty() || columns(session, OutboxTable.routesOf(table)).isEmpty()) {
      throw new SchemaException(
          "The outbox %s has not been set up. Run catbird setup, or call Relay.setup()."
              .formatted(table));
    }
  }

  static boolean hasTrigger(Session session, TableName table) {
    return session.test(HAS_TRIGGER, table.sql());
  }

  private static List<String> columns(Session session, TableName table) {
    return session.list(FOUND_COLUMNS, row -> row.getString(1), table.sql());
  }
}
