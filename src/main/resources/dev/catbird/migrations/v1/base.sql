-- Catbird's schema, version 1.
--
-- The busy tables have no foreign keys and no CHECK constraints: PostgreSQL prepares those anew for
-- every statement, which a single enqueue would feel. Functions that look rows up turn sequential
-- scans off, because a plan made while a table was empty is kept after the table has filled.
-- Those that every job passes through are vacuumed at ten times the default pace, which falls behind
-- at full speed.

CREATE TABLE cb_version (version int NOT NULL);
INSERT INTO cb_version VALUES (1);

-- Messages and jobs draw from one sequence, so a job with a message of its own has the same id.
CREATE SEQUENCE cb_ids;

-- Written once. json, not jsonb, which reorders keys and refuses an escaped NUL. Only messages
-- that were published have a topic, a key and a size. retries is a job's own attempts, first
-- backoff and longest backoff, each null unless it overrides its type's.
CREATE TABLE cb_messages (
  id         bigint PRIMARY KEY,
  created_at timestamptz NOT NULL,
  size       int,
  topic      text COLLATE "C",
  key        text COLLATE "C",
  retries    bigint[],
  headers    json,
  payload    json NOT NULL
) WITH (toast_tuple_target = 8160, autovacuum_vacuum_cost_limit = 2000);

-- Compressing with pglz takes longer than all the rest of an insert. So a row that fits a page is
-- left as it is, and a larger one gets lz4 where the server has it.
DO $fn$ BEGIN
  ALTER TABLE cb_messages ALTER payload SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
END $fn$;

-- Deduplication keys. The kind is j for a job's and u for a unique key, both scoped to the job's
-- type, and m for a message's, scoped to its topic.
CREATE TABLE cb_keys (
  holder bigint NOT NULL,
  kind   "char" NOT NULL,
  scope  text COLLATE "C" NOT NULL,
  key    text COLLATE "C" NOT NULL,
  PRIMARY KEY (kind, scope, key)
);
CREATE INDEX ON cb_keys (holder);

-- One heartbeat per process and queue or subscription. A claim holds a key-share lock on its
-- worker's row; the unique constraint makes the epoch part of that key, so raising it shuts out
-- claims on their way. The latest expiry differs from the present one after the clock was set back.
CREATE TABLE cb_workers (
  id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  epoch          bigint NOT NULL DEFAULT 0,
  expires_at     timestamptz NOT NULL,
  latest_expiry  timestamptz,
  claim_duration interval NOT NULL,
  lapsed         boolean NOT NULL DEFAULT false,
  queue          text COLLATE "C",
  process        text NOT NULL,
  UNIQUE (id, epoch)
) WITH (fillfactor = 45);

-- The only clock. The planner inlines it; a test replaces it to move time forward.
CREATE FUNCTION cb_now() RETURNS timestamptz LANGUAGE sql STABLE
AS $fn$ SELECT statement_timestamp() $fn$;

-- Times and durations cross the wire as microseconds, which no session setting reinterprets.
CREATE FUNCTION cb_interval(micros bigint) RETURNS interval LANGUAGE sql IMMUTABLE
AS $fn$ SELECT micros * interval '1 microsecond' $fn$;

CREATE FUNCTION cb_time(micros bigint) RETURNS timestamptz LANGUAGE sql STABLE
AS $fn$ SELECT timestamptz 'epoch' + cb_interval(micros) $fn$;

CREATE FUNCTION cb_micros(moment timestamptz) RETURNS bigint LANGUAGE sql STABLE
AS $fn$ SELECT (extract(epoch FROM moment) * 1000000)::bigint $fn$;

-- Named after one of our tables, so that two installations in a database never hear each other.
CREATE FUNCTION cb_channel() RETURNS text LANGUAGE sql STABLE
AS $fn$ SELECT 'catbird_' || $$cb_messages$$::regclass::oid::text $fn$;

-- Sends other processes a hint, at commit. A null sender sends nothing. Sender 0 is a caller's
-- transaction, which may be two-phase: one that has notified cannot be prepared.
CREATE FUNCTION cb_notify(sender bigint, hint text) RETURNS void LANGUAGE plpgsql AS $fn$
BEGIN
  IF sender <> 0 OR (sender = 0 AND current_setting('max_prepared_transactions') = '0') THEN
    PERFORM pg_notify(cb_channel(), sender || ' ' || hint);
  END IF;
END $fn$;

-- Gives each key to the first id that asks for it, and answers with what stands for each
-- of ids: itself, or the holder of its key.
CREATE FUNCTION cb_take_keys(key_kind "char", ids bigint[], scopes text[], keys text[])
RETURNS bigint[] LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $fn$
DECLARE
  holders bigint[];
BEGIN
  LOOP
    -- Sorted, so that two calls with the same keys cannot deadlock.
    INSERT INTO cb_keys (kind, holder, scope, key)
    SELECT key_kind, a.* FROM unnest(ids, scopes, keys) AS a (id, scope, key) WHERE a.key IS NOT NULL
    ORDER BY a.scope COLLATE "C", a.key COLLATE "C", a.id
    ON CONFLICT DO NOTHING;

    -- A statement of its own, whose snapshot has the transactions that the insert waited for.
    holders := ARRAY(
      SELECT CASE WHEN a.key IS NULL THEN a.id ELSE
          (SELECT k.holder FROM cb_keys k
           WHERE k.kind = key_kind AND k.scope = a.scope AND k.key = a.key) END
      FROM unnest(ids, scopes, keys) AS a (id, scope, key));

    -- Retention may have removed a key between the two.
    EXIT WHEN array_position(holders, NULL) IS NULL;
  END LOOP;
  RETURN holders;
END $fn$;

-- Whoever removes jobs shares this lock, and whoever copies keys takes it alone. A copy that the
-- removal did not see would refuse its key for ever.
CREATE FUNCTION cb_keys_lock() RETURNS bigint LANGUAGE sql STABLE
AS $fn$ SELECT $$cb_keys$$::regclass::oid::bigint << 8 $fn$;

CREATE FUNCTION cb_next_id() RETURNS bigint LANGUAGE sql AS $fn$ SELECT nextval($$cb_ids$$) $fn$;

CREATE FUNCTION cb_next_ids(amount int) RETURNS bigint[] LANGUAGE sql
AS $fn$ SELECT ARRAY(SELECT nextval($$cb_ids$$) FROM (SELECT generate_series(1, amount)) n) $fn$;
