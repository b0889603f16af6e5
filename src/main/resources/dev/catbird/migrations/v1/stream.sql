-- The stream. Ids are taken before commit, so they are no order to read by: positions are given
-- after commit, by one sequencer at a time.

-- What awaits a position: a row for each publishing statement.
CREATE TABLE cb_unpositioned (
  xid      xid8 NOT NULL,
  first_id bigint NOT NULL,
  since    timestamptz NOT NULL,
  size     int NOT NULL,
  ids      bigint[] NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000,
        vacuum_truncate = false);
CREATE INDEX ON cb_unpositioned (xid);
ALTER TABLE cb_unpositioned ALTER ids SET STORAGE EXTERNAL;

-- A run of up to 2,000 positions that were given together. newest is the latest time of publishing
-- up to and including the run. The last run is never removed, and tells the next pass which
-- transactions it has yet to see: a row that was updated instead would grow a long chain of
-- versions under an old snapshot.
CREATE TABLE cb_runs (
  last_position  bigint PRIMARY KEY,
  first_position bigint NOT NULL,
  newest         timestamptz NOT NULL,
  server_start   timestamptz,
  seen           pg_snapshot
);
CREATE INDEX ON cb_runs (newest, last_position);
INSERT INTO cb_runs VALUES (0, 1, '-infinity');

-- The messages of a stretch of positions under one topic prefix. Prefix 0 has all of a run's, and is
-- written with it; the others are the topic index, which follows behind a block at a time. An entry
-- is the offset within the stretch, shifted left by 52 bits, plus the message's id. They ascend.
CREATE TABLE cb_positions (
  prefix        bigint NOT NULL,
  last_position bigint NOT NULL,
  span          smallint NOT NULL,
  entries       bigint[] NOT NULL,
  PRIMARY KEY (prefix, last_position)
);
ALTER TABLE cb_positions ALTER entries SET STORAGE EXTERNAL;

-- One row. Retention locks it, and so does whatever sets a subscription back.
CREATE TABLE cb_stream (id boolean PRIMARY KEY DEFAULT true, pruned_through bigint NOT NULL);
INSERT INTO cb_stream (pruned_through) VALUES (0);

-- The jobs that share a message, which outlives its place on the stream for as long as one is kept.
CREATE TABLE cb_message_uses (
  message_id bigint NOT NULL,
  job_id     bigint NOT NULL,
  PRIMARY KEY (message_id, job_id)
);

-- A subscription is a cursor with patterns, held by the worker whose row is live.
CREATE TABLE cb_cursors (
  name     text COLLATE "C" PRIMARY KEY,
  position bigint NOT NULL,
  patterns text[],
  holder   bigint,
  failures int NOT NULL DEFAULT 0,
  error    text
) WITH (fillfactor = 30);

-- The stretches that the topic index covers, with the prefixes that have a row for each: so
-- retention finds those rows without a second index on them.
CREATE TABLE cb_blocks (last_position bigint PRIMARY KEY, prefixes bigint[] NOT NULL);
ALTER TABLE cb_blocks ALTER prefixes SET STORAGE EXTERNAL;

CREATE FUNCTION cb_entry_position(last_position bigint, span smallint, entry bigint)
RETURNS bigint LANGUAGE sql IMMUTABLE AS $fn$ SELECT last_position - span + 1 + (entry >> 52) $fn$;

CREATE FUNCTION cb_entry_id(entry bigint) RETURNS bigint LANGUAGE sql IMMUTABLE
AS $fn$ SELECT entry & ((1::bigint << 52) - 1) $fn$;

CREATE FUNCTION cb_await_positions(message_ids bigint[], published_at timestamptz, sender bigint)
RETURNS void LANGUAGE plpgsql AS $fn$
BEGIN
  INSERT INTO cb_unpositioned (xid, first_id, since, size, ids)
  VALUES (pg_current_xact_id(), message_ids[1], published_at, cardinality(message_ids), message_ids);
  PERFORM cb_notify(sender, 'stream');
END $fn$;

-- Publishes. An array that no message needs may be empty. A message is a duplicate where its holder
-- is not its own id.
CREATE FUNCTION cb_add_messages(
    INOUT ids bigint[], topics text[], keys text[], payloads bytea[], headers bytea[],
    deduplication_keys text[], sender bigint, OUT holders bigint[])
LANGUAGE plpgsql SET jit = off SET plan_cache_mode = force_generic_plan AS $fn$
DECLARE
  written bigint[];
BEGIN
  IF cardinality(ids) = 0 THEN
    ids := cb_next_ids(cardinality(topics));
  END IF;
  holders := ids;
  IF cardinality(deduplication_keys) > 0 THEN
    holders := cb_take_keys('m', ids, topics, deduplication_keys);
  END IF;

  WITH added AS (
    INSERT INTO cb_messages (id, created_at, size, topic, key, headers, payload)
    SELECT a.id, cb_now(), length(a.payload) + coalesce(length(a.header), 0), a.topic, a.key,
           convert_from(a.header, 'UTF8')::json, convert_from(a.payload, 'UTF8')::json
    FROM (SELECT unnest(ids) AS id, unnest(holders) AS holder, unnest(topics) AS topic,
                 unnest(keys) AS key, unnest(headers) AS header, unnest(payloads) AS payload) a
    WHERE a.id = a.holder
    RETURNING id)
  SELECT array_agg(id) INTO written FROM added;

  IF written IS NOT NULL THEN
    PERFORM cb_await_positions(written, cb_now(), sender);
  END IF;
END $fn$;

-- What awaits a position, among the transactions that had not ended when the last run was made: so
-- rows that an old snapshot keeps from being cleaned are never walked again. Transaction ids mean
-- nothing on another server, so after a restart or a restore everything is looked at once.
CREATE FUNCTION cb_awaiting() RETURNS TABLE (row_id tid, first_id bigint, size int)
LANGUAGE sql STABLE AS $fn$
  WITH last AS MATERIALIZED (
    SELECT CASE WHEN server_start = pg_postmaster_start_time() THEN seen END AS seen
    FROM cb_runs ORDER BY last_position DESC LIMIT 1)
  SELECT ctid, first_id, size FROM cb_unpositioned
  WHERE xid >= (SELECT coalesce(pg_snapshot_xmax(seen), '0') FROM last)
  UNION ALL
  SELECT ctid, first_id, size FROM cb_unpositioned
  WHERE xid = ANY (ARRAY(SELECT pg_snapshot_xip(seen) FROM last))
$fn$;

CREATE FUNCTION cb_indexed_through() RETURNS bigint LANGUAGE plpgsql STABLE AS $fn$
BEGIN
  RETURN greatest((SELECT max(last_position) FROM cb_blocks),
                  (SELECT pruned_through FROM cb_stream WHERE id));
END $fn$;

-- The sequencer: gives positions to committed messages in the order of their ids, so that one which
-- was published after another had committed comes after it. Call it in a transaction of its own.
CREATE FUNCTION cb_give_positions(
    OUT last bigint, OUT given int, OUT more boolean, OUT unindexed bigint)
LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
SET plan_cache_mode = force_generic_plan SET lock_timeout = 0 AS $fn$
DECLARE
  ids bigint[];
  times timestamptz[];
  span int;
  last_seen pg_snapshot;
  run cb_runs;
BEGIN
  given := 0;
  more := false;
  IF current_setting('transaction_read_only') = 'off' AND (EXISTS (SELECT FROM cb_awaiting())
      OR cb_storage() = 'UNLOGGED' AND (SELECT max(last_position) FROM cb_runs) IS NULL) THEN
    IF current_setting('transaction_isolation') <> 'read committed'
        OR pg_current_xact_id_if_assigned() IS NOT NULL THEN
      RAISE EXCEPTION 'positions must be given in a READ COMMITTED transaction of their own';
    END IF;
    PERFORM pg_advisory_xact_lock($$cb_runs$$::regclass::oid::int, 0);
    IF cb_storage() = 'UNLOGGED' THEN
      PERFORM cb_restart_lost_stream();
    END IF;

    WITH awaiting AS MATERIALIZED (
      SELECT row_id, sum(size) OVER (ORDER BY first_id ROWS UNBOUNDED PRECEDING) - size AS before
      FROM cb_awaiting()),
    taken AS (
      DELETE FROM cb_unpositioned u
      WHERE ctid = ANY (ARRAY(SELECT row_id FROM awaiting WHERE before < 50000))
      RETURNING u.ids, u.since)
    SELECT coalesce(array_agg(id), '{}'), array_agg(since),
           EXISTS (SELECT FROM awaiting WHERE before >= 50000), pg_current_snapshot()
    INTO ids, times, more, last_seen
    FROM (SELECT unnest(t.ids) AS id, since FROM taken t ORDER BY 1) m;

    SELECT * INTO run FROM cb_runs ORDER BY last_position DESC LIMIT 1;
    IF more THEN
      last_seen := CASE WHEN run.server_start = pg_postmaster_start_time() THEN run.seen END;
    END IF;
    given := cardinality(ids);
    FOR i IN 1 .. given BY 2000 LOOP
      span := least(2000, given - i + 1);
      INSERT INTO cb_runs (last_position, first_position, newest, server_start, seen)
      SELECT run.last_position + span, run.last_position + 1, greatest(run.newest, max(since)),
             pg_postmaster_start_time(), last_seen
      FROM (SELECT unnest(times[i : i + 1999]) AS since) t
      RETURNING * INTO run;
      INSERT INTO cb_positions (prefix, last_position, span, entries)
      VALUES (0, run.last_position, span, ARRAY(
          SELECT ((n - 1) << 52) | id FROM unnest(ids[i : i + 1999]) WITH ORDINALITY AS m (id, n)));
    END LOOP;
  END IF;
  SELECT max(last_position) INTO last FROM cb_runs;
  unindexed := CASE WHEN current_setting('transaction_read_only') = 'off'
                    THEN last - cb_indexed_through() ELSE 0 END;
END $fn$;

-- The sequencer for SQL users. It commits by itself, which the server refuses inside a transaction:
-- so no caller can keep the lock that every reader waits for.
CREATE PROCEDURE cb_sequence() LANGUAGE plpgsql AS $fn$
DECLARE
    more boolean := true;
BEGIN
    WHILE more LOOP
        COMMIT;
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
        SELECT pass.more INTO more FROM cb_give_positions() pass;
    END LOOP;
    COMMIT;
END $fn$;

-- Moves a subscription on. A lost hold is an error, so that a COMMIT sent right behind does not run.
CREATE FUNCTION cb_acknowledge(subscription text, worker bigint, expected bigint, target bigint)
RETURNS void LANGUAGE plpgsql SET enable_seqscan = off AS $fn$
BEGIN
  UPDATE cb_cursors SET position = target, failures = 0, error = NULL
  WHERE name = subscription AND holder = worker AND position = expected;
  IF NOT FOUND THEN
    RAISE EXCEPTION 'the hold on the subscription was lost' USING ERRCODE = 'CB001';
  END IF;
END $fn$;

-- The stream for plain SQL, in order. To start at a position without reading what lies before it,
-- put the condition on run_end as well.
CREATE VIEW cb_stream_messages AS
SELECT e.position, m.id, m.topic, m.key, m.headers, m.payload, m.created_at AS published_at,
       p.last_position AS run_end
FROM cb_positions p,
LATERAL (SELECT cb_entry_position(p.last_position, p.span, entry) AS position,
                cb_entry_id(entry) AS id
         FROM unnest(p.entries) AS entry) e
LEFT JOIN cb_messages m ON m.id = e.id
WHERE p.prefix = 0
ORDER BY p.last_position, e.position;
