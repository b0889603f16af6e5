-- Keys that limit how many jobs run at once. The first letter says which kind: o for ordering and
-- u for unique keys, which let one job through, and c for concurrency keys, which let through as
-- many as the queue allows. A job with a key is inserted blocked, and no key is ever locked:
-- whatever changes a key commits a hint with that change, and one gate at a time opens the first
-- jobs of each hinted key. So no transaction waits for another, and no wake-up is lost.

CREATE INDEX ON cb_jobs (queue, key, parked, blocked, coalesce(place, id), id) WHERE key IS NOT NULL;

-- Limits are global concurrency, concurrency per key, rate, and the rate's period in microseconds,
-- each null if there is none. Those that were set at run time replace the declared ones.
CREATE TABLE cb_queues (
  name     text COLLATE "C" PRIMARY KEY,
  paused   boolean NOT NULL DEFAULT false,
  declared bigint[],
  override bigint[],
  limits   bigint[] GENERATED ALWAYS AS (coalesce(override, declared)) STORED
);

-- What a limited queue has handed out. Its claims lock this row, and so come one at a time. A job
-- counts as running for as long as its row in cb_jobs is claimed, so no ending has to return a slot.
CREATE TABLE cb_queue_usage (
  name   text COLLATE "C" PRIMARY KEY,
  jobs   bigint[] NOT NULL DEFAULT '{}',
  times  bigint[] NOT NULL DEFAULT '{}',
  counts bigint[] NOT NULL DEFAULT '{}'
) WITH (fillfactor = 20);
ALTER TABLE cb_queue_usage ALTER jobs SET STORAGE EXTERNAL;

CREATE TABLE cb_key_hints (
  id    bigint GENERATED ALWAYS AS IDENTITY,
  size  int NOT NULL,
  queue text COLLATE "C" NOT NULL,
  keys  text[] COLLATE "C" NOT NULL,
  PRIMARY KEY (queue, id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000,
        vacuum_truncate = false);
ALTER TABLE cb_key_hints ALTER keys SET STORAGE EXTERNAL;

-- A failed job that keeps its key closed until it is retried or cancelled.
CREATE TABLE cb_key_holds (
  job_id bigint NOT NULL,
  queue  text COLLATE "C" NOT NULL,
  key    text COLLATE "C" NOT NULL,
  PRIMARY KEY (queue, key)
);

CREATE FUNCTION cb_hint_keys(queues text[], keys text[], sender bigint)
RETURNS void LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $fn$
DECLARE
  woken int;
BEGIN
  WITH hinted AS (
    INSERT INTO cb_key_hints (queue, size, keys)
    SELECT a.queue, count(*), array_agg(a.key)
    FROM (SELECT unnest(queues) COLLATE "C" AS queue, unnest(keys) AS key) a
    WHERE a.key IS NOT NULL GROUP BY a.queue
    RETURNING queue)
  SELECT count(cb_notify(sender, 'keys ' || queue)) INTO woken FROM hinted WHERE sender IS NOT NULL;
END $fn$;

-- Lifts whatever holds these jobs have on their keys.
CREATE FUNCTION cb_free_keys(jobs bigint[], queues text[], keys text[])
RETURNS void LANGUAGE plpgsql AS $fn$
BEGIN
  FOR i IN 1 .. cardinality(jobs) LOOP
    DELETE FROM cb_key_holds WHERE queue = queues[i] AND key = keys[i] AND job_id = jobs[i];
  END LOOP;
  PERFORM cb_hint_keys(queues, keys, 0);
END $fn$;

-- Puts unclaimed jobs with a concurrency key back behind the gate. One that cannot run yet is
-- parked, out of the gate's sight, so that it takes none of its key's places.
CREATE FUNCTION cb_park_jobs(ids bigint[]) RETURNS void LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off AS $fn$
DECLARE
  queues text[];
  keys text[];
BEGIN
  WITH moved AS (
    UPDATE cb_jobs SET blocked = true, parked = waits OR due_at > cb_now()
    WHERE id = ANY (ids) AND token IS NULL AND coalesce(key, '') ^@ 'c'
    RETURNING id, queue, key, due_at, parked AND NOT waits AS timed),
  timers AS (
    INSERT INTO cb_timers SELECT due_at, 'unpark', array_agg(id) FROM moved WHERE timed GROUP BY due_at)
  SELECT array_agg(queue), array_agg(key) INTO queues, keys FROM moved;
  PERFORM cb_hint_keys(queues, keys, 0);
END $fn$;

-- The gate. Answers with a row for each lane in which jobs were opened, and with a row of nulls if
-- it should be run again. Only for Catbird's own transactions, at READ COMMITTED.
CREATE FUNCTION cb_open_keys(of_queue text)
RETURNS TABLE (lane int, first_due_at timestamptz) LANGUAGE plpgsql AS $fn$
DECLARE
  hinted text[];
  amount int;
  per_key bigint;
BEGIN
  IF NOT pg_try_advisory_xact_lock($$cb_key_hints$$::regclass::oid::int, hashtext(of_queue)) THEN
    RETURN NEXT;
    RETURN;
  END IF;

  WITH taken AS (
    DELETE FROM cb_key_hints
    WHERE queue = of_queue AND id = ANY (ARRAY(
      SELECT id FROM (
        SELECT id, sum(size) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) - size AS before
        FROM cb_key_hints WHERE queue = of_queue ORDER BY id LIMIT 5000) h
      WHERE before < 5000))
    RETURNING size, keys)
  SELECT ARRAY(SELECT DISTINCT unnest(keys) FROM taken ORDER BY 1), (SELECT sum(size) FROM taken)
  INTO hinted, amount;
  IF amount IS NULL THEN
    RETURN;
  ELSIF amount >= 5000 THEN
    RETURN NEXT;
  END IF;

  -- A crash that loses this brings the hints back, and a claim of what it opens flushes it too.
  PERFORM set_config('synchronous_commit', 'off', true);
  per_key := (SELECT limits[2] FROM cb_queues WHERE name = of_queue);

  -- A statement of its own, so that it sees everything that the hints it took were committed with.
  -- Jobs that are open already sort first, and so use up their key's places; with no limit they
  -- are passed over.
  RETURN QUERY
  WITH head AS MATERIALIZED (
    SELECT first.ctid, k.key FROM unnest(hinted) AS k (key),
    LATERAL (SELECT ctid, blocked, waits FROM cb_jobs
             WHERE queue = of_queue AND key = k.key AND NOT parked
               AND blocked >= (k.key ^@ 'c' AND per_key IS NULL)
             ORDER BY parked, blocked, coalesce(place, id), id
             LIMIT CASE WHEN k.key ^@ 'c' THEN per_key ELSE 1 END) first
    WHERE first.blocked AND NOT first.waits AND (
      NOT EXISTS (SELECT FROM cb_key_holds WHERE queue = of_queue)
      OR (SELECT job_id FROM cb_key_holds WHERE queue = of_queue AND key = k.key) IS NULL)),
  opened AS (
    UPDATE cb_jobs SET blocked = false, due_at = greatest(due_at, cb_now())
    WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM cb_jobs WHERE ctid = ANY (ARRAY(SELECT ctid FROM head)) FOR UPDATE SKIP LOCKED))
    RETURNING key, priority, due_at),
  skipped AS (
    INSERT INTO cb_key_hints (queue, size, keys)
    SELECT of_queue, count(*), array_agg(key)
    FROM (SELECT key COLLATE "C" FROM head EXCEPT ALL SELECT key FROM opened) s
    WHERE (SELECT count(*) FROM head) > (SELECT count(*) FROM opened)
    HAVING count(*) > 0)
  SELECT priority, min(due_at) FROM opened GROUP BY priority;
END $fn$;
