-- Catbird's schema, version 1.
--
-- The busy tables have no foreign keys and no CHECK constraints: PostgreSQL prepares those anew for
-- every statement, which a single enqueue would feel. Functions that look rows up turn sequential
-- scans off, because a plan made while a table was empty is kept after the table has filled.

CREATE TABLE cb_version (version int NOT NULL);
INSERT INTO cb_version VALUES (1);

-- Messages and jobs draw from one sequence, so a job with a message of its own has the same id.
CREATE SEQUENCE cb_ids;

-- Written once. json, not jsonb, which reorders keys and refuses an escaped NUL.
CREATE TABLE cb_messages (
  id         bigint PRIMARY KEY,
  created_at timestamptz NOT NULL,
  headers    json,
  payload    json NOT NULL
);

-- Live jobs. A claim sets only owner and token, which no index names, on a page with room for a
-- second version of every row: so it is a heap-only update.
CREATE TABLE cb_jobs (
  id           bigint PRIMARY KEY,
  message_id   bigint NOT NULL,
  due_at       timestamptz NOT NULL,
  priority     int NOT NULL,
  payload_size int NOT NULL,
  attempts     int NOT NULL DEFAULT 0,
  lost_claims  smallint NOT NULL DEFAULT 0,
  may_have_run boolean NOT NULL DEFAULT false,
  blocked      boolean NOT NULL DEFAULT false,
  queue        text COLLATE "C" NOT NULL,
  type         text COLLATE "C" NOT NULL,
  owner        bigint,
  token        bigint
) WITH (
  fillfactor = 45,
  autovacuum_vacuum_scale_factor = 0.02,
  autovacuum_vacuum_threshold = 10000,
  -- Truncating takes an exclusive lock, to return pages that the next burst needs again.
  vacuum_truncate = false
);
CREATE INDEX ON cb_jobs (queue, priority, due_at, id) WHERE NOT blocked;

CREATE TYPE cb_final_state AS ENUM ('COMPLETED', 'FAILED', 'CANCELLED', 'EXPIRED');

-- Ended jobs. The token tells a worker that never got its reply whether the ending was its own.
CREATE TABLE cb_job_results (
  id         bigint PRIMARY KEY,
  message_id bigint NOT NULL,
  due_at     timestamptz NOT NULL,
  ended_at   timestamptz NOT NULL,
  priority   int NOT NULL,
  attempts   int NOT NULL,
  state      cb_final_state NOT NULL,
  queue      text COLLATE "C" NOT NULL,
  type       text COLLATE "C" NOT NULL,
  token      bigint
);
CREATE INDEX ON cb_job_results (queue, state, ended_at);

CREATE TABLE cb_job_errors (
  job_id    bigint NOT NULL,
  id        bigint GENERATED ALWAYS AS IDENTITY,
  failed_at timestamptz NOT NULL,
  attempt   int NOT NULL,
  error     text NOT NULL,
  PRIMARY KEY (job_id, id)
);

-- Deduplication keys outlive the job's row in cb_jobs, so they have a table of their own.
CREATE TABLE cb_job_keys (
  job_id bigint NOT NULL,
  type   text COLLATE "C" NOT NULL,
  key    text COLLATE "C" NOT NULL,
  PRIMARY KEY (type, key)
);
CREATE INDEX ON cb_job_keys (job_id);

-- What runtimes have declared, for callers who know only a type's name.
CREATE TABLE cb_job_types (
  name  text COLLATE "C" PRIMARY KEY,
  queue text COLLATE "C" NOT NULL
);

-- One heartbeat per process and queue. A claim holds a key-share lock on its worker's row; the
-- unique constraint makes the epoch part of that key, so raising it shuts out claims on their way.
CREATE TABLE cb_workers (
  id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  epoch          bigint NOT NULL DEFAULT 0,
  expires_at     timestamptz NOT NULL,
  claim_duration interval NOT NULL,
  lapsed         boolean NOT NULL DEFAULT false,
  queue          text COLLATE "C" NOT NULL,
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
AS $fn$ SELECT 'catbird_' || $$cb_jobs$$::regclass::oid::text $fn$;

-- Tells other processes, at commit, where in a queue to look. Sender 0 is a caller's transaction,
-- which may be two-phase: one that has notified cannot be prepared. Polling finds a job in time
-- if it is due more than a second from now.
CREATE FUNCTION cb_wake(sender bigint, queue text, priority int, due_at timestamptz)
RETURNS void LANGUAGE plpgsql AS $fn$
BEGIN
  IF due_at < cb_now() + interval '1 second'
      AND (sender <> 0 OR current_setting('max_prepared_transactions') = '0') THEN
    PERFORM pg_notify(cb_channel(),
        concat_ws(' ', sender, priority, cb_micros(due_at), cb_micros(cb_now()), queue));
  END IF;
END $fn$;

-- Gives each key to the first job that asks for it, and answers with the job that stands for each
-- of ids: itself, or the holder of its key.
CREATE FUNCTION cb_take_keys(ids bigint[], types text[], keys text[])
RETURNS bigint[] LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $fn$
DECLARE
  holders bigint[];
BEGIN
  LOOP
    -- Sorted, so that two calls with the same keys cannot deadlock.
    INSERT INTO cb_job_keys (job_id, type, key)
    SELECT * FROM unnest(ids, types, keys) AS a (id, type, key) WHERE a.key IS NOT NULL
    ORDER BY a.type COLLATE "C", a.key COLLATE "C", a.id
    ON CONFLICT DO NOTHING;

    -- A statement of its own, whose snapshot has the transactions that the insert waited for.
    holders := ARRAY(
      SELECT CASE WHEN a.key IS NULL THEN a.id ELSE
          (SELECT k.job_id FROM cb_job_keys k WHERE k.type = a.type AND k.key = a.key) END
      FROM unnest(ids, types, keys) AS a (id, type, key));

    -- Retention may have removed a key between the two.
    EXIT WHEN array_position(holders, NULL) IS NULL;
  END LOOP;
  RETURN holders;
END $fn$;

CREATE FUNCTION cb_next_ids(amount int) RETURNS bigint[] LANGUAGE sql
AS $fn$ SELECT ARRAY(SELECT nextval($$cb_ids$$) FROM generate_series(1, amount)) $fn$;

-- Adds jobs. An array that no job needs may be empty. A job is a duplicate where its holder is not
-- its own id. A null sender wakes nobody.
CREATE FUNCTION cb_add_jobs(
    INOUT ids bigint[], queues text[], types text[], payloads bytea[], headers bytea[],
    priorities int[], delays bigint[], times bigint[], keys text[], sender bigint,
    OUT holders bigint[])
LANGUAGE plpgsql SET jit = off SET plan_cache_mode = force_generic_plan AS $fn$
BEGIN
  IF cardinality(ids) = 0 THEN
    ids := cb_next_ids(cardinality(types));
  END IF;
  holders := CASE WHEN cardinality(keys) = 0 THEN ids ELSE cb_take_keys(ids, types, keys) END;

  -- unnest in the select list streams; in FROM it would first copy every payload to a tuplestore.
  INSERT INTO cb_messages (id, created_at, headers, payload)
  SELECT a.id, cb_now(), convert_from(a.header, 'UTF8')::json, convert_from(a.payload, 'UTF8')::json
  FROM (SELECT unnest(ids) AS id, unnest(holders) AS holder,
               unnest(headers) AS header, unnest(payloads) AS payload) a
  WHERE a.id = a.holder;

  WITH added AS (
    INSERT INTO cb_jobs (id, message_id, due_at, priority, payload_size, queue, type)
    SELECT a.id, a.id, coalesce(cb_time(a.at), cb_now() + cb_interval(a.delay), cb_now()),
           coalesce(a.priority, 0), length(a.payload) + coalesce(length(a.header), 0),
           a.queue, a.type
    FROM (SELECT unnest(ids) AS id, unnest(holders) AS holder, unnest(queues) AS queue,
                 unnest(types) AS type, unnest(headers) AS header, unnest(payloads) AS payload,
                 unnest(priorities) AS priority, unnest(delays) AS delay, unnest(times) AS at) a
    WHERE a.id = a.holder
    RETURNING queue, priority, due_at)
  SELECT count(cb_wake(sender, l.queue, l.priority, l.due_at)) INTO sender
  FROM (SELECT queue, priority, min(due_at) AS due_at FROM added
        WHERE sender IS NOT NULL GROUP BY queue, priority) l;
END $fn$;

-- Ends the jobs that are still claimed with the given tokens, and answers with their ids. ids must
-- be ascending: the index is then read in one pass, and width_bucket finds each row's token.
-- must_hold turns a lost claim into an error, so that a COMMIT sent right behind does not run.
CREATE FUNCTION cb_end_jobs(
    ids bigint[], tokens bigint[], ending cb_final_state, attempts_used int, must_hold boolean)
RETURNS bigint[] LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $fn$
DECLARE
  ended bigint[];
BEGIN
  WITH gone AS (
    DELETE FROM cb_jobs j
    WHERE j.id = ANY (ids) AND j.token = tokens[width_bucket(j.id, (SELECT ids[:]))]
    RETURNING j.id, j.message_id, j.due_at, j.priority, j.attempts, j.queue, j.type, j.token),
  kept AS (
    INSERT INTO cb_job_results
        (id, message_id, due_at, ended_at, priority, attempts, state, queue, type, token)
    SELECT id, message_id, due_at, cb_now(), priority, attempts + attempts_used, ending, queue,
           type, token
    FROM gone
    RETURNING id)
  SELECT coalesce(array_agg(id), '{}') INTO ended FROM kept;

  IF must_hold AND cardinality(ended) < cardinality(ids) THEN
    RAISE EXCEPTION 'the claim on the job was lost' USING ERRCODE = 'CB001';
  END IF;
  RETURN ended;
END $fn$;

-- Makes a job that ended without completing due now, with a full set of attempts.
CREATE FUNCTION cb_retry_job(job bigint) RETURNS boolean LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $fn$
DECLARE
  r cb_job_results;
BEGIN
  DELETE FROM cb_job_results WHERE id = job AND state <> 'COMPLETED' RETURNING * INTO r;
  IF NOT FOUND THEN
    RETURN false;
  END IF;
  INSERT INTO cb_jobs (id, message_id, due_at, priority, payload_size, may_have_run, queue, type)
  SELECT r.id, m.id, cb_now(), r.priority, octet_length(m.payload::text), true, r.queue, r.type
  FROM cb_messages m WHERE m.id = r.message_id;
  PERFORM cb_wake(0, r.queue, r.priority, cb_now());
  RETURN true;
END $fn$;
