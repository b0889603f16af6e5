-- Jobs: adding them, ending them, and what an operator does to them.

-- Live jobs. A claim sets only owner and token, which no index names, on a page with room for a
-- second version of every row: so it is a heap-only update. A job with a position shares that
-- message of the stream; one with a key is ordered by it; one that waits has a row in cb_waits.
-- One with a place stands in its key where the job of that id stood.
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
  waits        boolean NOT NULL DEFAULT false,
  parked       boolean NOT NULL DEFAULT false,
  queue        text COLLATE "C" NOT NULL,
  type         text COLLATE "C" NOT NULL,
  owner        bigint,
  token        bigint,
  position     bigint,
  workflow_id  bigint,
  expires_at   timestamptz,
  place        bigint,
  key          text COLLATE "C"
) WITH (
  fillfactor = 45,
  autovacuum_vacuum_scale_factor = 0.02,
  autovacuum_vacuum_threshold = 10000,
  autovacuum_vacuum_cost_limit = 2000,
  -- Truncating takes an exclusive lock, to return pages that the next burst needs again.
  vacuum_truncate = false
);
CREATE INDEX ON cb_jobs (queue, priority, due_at, id) WHERE NOT blocked;
CREATE INDEX ON cb_jobs (queue, priority, due_at, id) WHERE blocked;

CREATE TYPE cb_final_state AS ENUM ('COMPLETED', 'FAILED', 'CANCELLED', 'EXPIRED');

-- Ended jobs. The token tells a worker that never got its reply whether the ending was its own.
-- A grouped job is part of a workflow, and is kept or removed with it. The last two are for packs.
CREATE TABLE cb_job_results (
  id         bigint PRIMARY KEY,
  message_id bigint NOT NULL,
  due_at     timestamptz NOT NULL,
  ended_at   timestamptz NOT NULL,
  priority   int NOT NULL,
  attempts   int NOT NULL,
  state      cb_final_state NOT NULL,
  grouped    boolean NOT NULL,
  queue      text COLLATE "C" NOT NULL,
  type       text COLLATE "C" NOT NULL,
  token      bigint,
  position   bigint,
  workflow_id bigint,
  place      bigint,
  key        text COLLATE "C",
  output     json,
  packed     bigint[],
  due_ats    timestamptz[]
) WITH (
  -- Or a full pack would be compressed.
  toast_tuple_target = 8160,
  autovacuum_vacuum_cost_limit = 2000
);
CREATE INDEX ON cb_job_results (queue, type, state, grouped, ended_at);
CREATE INDEX ON cb_job_results (key) WHERE key IS NOT NULL;

CREATE TABLE cb_job_errors (
  job_id    bigint NOT NULL,
  id        bigint GENERATED ALWAYS AS IDENTITY,
  failed_at timestamptz NOT NULL,
  attempt   int NOT NULL,
  error     text NOT NULL,
  PRIMARY KEY (job_id, id)
);

-- What runtimes have declared, for callers who know only a type's name.
CREATE TABLE cb_job_types (
  name  text COLLATE "C" PRIMARY KEY,
  queue text COLLATE "C" NOT NULL,
  signal text,
  signal_timeout bigint,
  time_to_live bigint
);

CREATE TABLE cb_progress (job_id bigint PRIMARY KEY, fraction float8 NOT NULL, note text NOT NULL)
WITH (fillfactor = 45);

-- What is to be done to some jobs later: expire, unpark or drop them, if that still applies then.
CREATE TABLE cb_timers (due_at timestamptz NOT NULL, action text NOT NULL, jobs bigint[] NOT NULL);
CREATE INDEX ON cb_timers (due_at);

-- Jobs that were claimed without a runtime, until when. An extension is another row.
CREATE TABLE cb_pulls (token bigint NOT NULL, expires_at timestamptz NOT NULL, jobs bigint[] NOT NULL);
CREATE INDEX ON cb_pulls (expires_at);
CREATE INDEX ON cb_pulls (token);
ALTER TABLE cb_pulls ALTER jobs SET STORAGE EXTERNAL;

-- No claimed job is due later than this, even if the clock has been set back.
CREATE FUNCTION cb_latest_claim() RETURNS timestamptz LANGUAGE plpgsql STABLE AS $fn$
BEGIN
  RETURN (SELECT greatest(cb_now(), max(expires_at), max(latest_expiry),
                          (SELECT max(expires_at) FROM cb_pulls))
          FROM cb_workers WHERE id > 0);
END $fn$;

-- A running job's row is left alone, so the wish to cancel it stands here until its claim ends.
-- Not unique, so that no request waits for another's transaction.
CREATE TABLE cb_cancel_requests (job_id bigint NOT NULL);
CREATE INDEX ON cb_cancel_requests (job_id);

-- Says where in a queue to look. Polling finds a job in time if it is due over a second from now.
CREATE FUNCTION cb_wake(sender bigint, queue text, priority int, due_at timestamptz)
RETURNS void LANGUAGE sql AS $fn$
  SELECT cb_notify(CASE WHEN due_at < cb_now() + interval '1 second' THEN sender END,
      concat_ws(' ', 'jobs', priority, cb_micros(due_at), cb_micros(cb_now()), queue))
$fn$;

-- Answers as cb_take_keys does. A unique key is held only by a job that has yet to start, and that
-- job is locked, so that it cannot start before the transaction that was merged into it has ended.
CREATE FUNCTION cb_take_unique_keys(ids bigint[], types text[], keys text[])
RETURNS bigint[] LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off AS $fn$
DECLARE
  holders bigint[] := cb_take_keys('u', ids, types, keys);
  i int;
BEGIN
  FOR i IN SELECT n FROM unnest(types, keys, holders) WITH ORDINALITY AS a (type, key, holder, n)
           WHERE a.key IS NOT NULL AND a.holder <> ids[n]
           ORDER BY a.type COLLATE "C", a.key COLLATE "C", n LOOP
    WHILE ids[width_bucket(holders[i], ids)] IS DISTINCT FROM holders[i] LOOP
      PERFORM FROM cb_jobs j WHERE id = holders[i] AND token IS NULL AND NOT may_have_run
        AND (expires_at <= cb_now()) IS NOT TRUE
        AND NOT EXISTS (SELECT FROM cb_cancel_requests WHERE job_id = holders[i])
        AND NOT EXISTS (SELECT FROM cb_workflow_cancels WHERE workflow_id = coalesce(j.workflow_id, j.id))
        FOR SHARE;
      EXIT WHEN FOUND;
      UPDATE cb_keys SET holder = ids[i]
      WHERE kind = 'u' AND scope = types[i] AND key = keys[i] AND holder + 0 = holders[i];
      holders[i] := (cb_take_keys('u', ids[i:i], types[i:i], keys[i:i]))[1];
    END LOOP;
  END LOOP;
  RETURN holders;
END $fn$;

-- Adds jobs. An array that no job needs may be left empty. A job is a duplicate where its holder is not
-- its own id. A job has either a payload, or the id and position of a message that it shares.
-- One that waits without a workflow starts its own. A compensation joins its workflow only if that
-- fails.
CREATE FUNCTION cb_add_jobs(
    INOUT ids bigint[], queues text[], types text[], sizes int[], payloads bytea[], sender bigint,
    headers bytea[] DEFAULT '{}', message_ids bigint[] DEFAULT '{}', positions bigint[] DEFAULT '{}',
    priorities int[] DEFAULT '{}', delays bigint[] DEFAULT '{}', times bigint[] DEFAULT '{}',
    times_to_live bigint[] DEFAULT '{}', retries text[] DEFAULT '{}',
    deduplication_keys text[] DEFAULT '{}', unique_keys text[] DEFAULT '{}', keys text[] DEFAULT '{}',
    workflow_ids bigint[] DEFAULT '{}', waits boolean[] DEFAULT '{}', dependencies text[] DEFAULT '{}',
    signals text[] DEFAULT '{}', signal_timeouts bigint[] DEFAULT '{}',
    any_outcomes boolean[] DEFAULT '{}', compensations boolean[] DEFAULT '{}', OUT holders bigint[])
LANGUAGE plpgsql SET jit = off SET plan_cache_mode = force_generic_plan AS $fn$
DECLARE
  woken int;
BEGIN
  IF cardinality(ids) = 0 THEN
    ids := cb_next_ids(cardinality(types));
  END IF;
  holders := ids;
  IF cardinality(deduplication_keys) > 0 THEN
    holders := cb_take_keys('j', ids, types, deduplication_keys);
  END IF;

  IF cardinality(unique_keys) > 0 THEN
    -- A job has one of the two keys at most, and a duplicate's holder is never its own id.
    holders := ARRAY(SELECT CASE WHEN a.holder = a.id THEN a.twin ELSE a.holder END
        FROM unnest(ids, holders, cb_take_unique_keys(ids, types, unique_keys)) AS a (id, holder, twin));
  END IF;

  -- unnest in the select list streams; in FROM it would first copy every payload to a tuplestore.
  INSERT INTO cb_messages (id, created_at, retries, headers, payload)
  SELECT a.id, cb_now(), a.retry::bigint[], convert_from(a.header, 'UTF8')::json, convert_from(a.payload, 'UTF8')::json
  FROM (SELECT unnest(ids) AS id, unnest(holders) AS holder,
               unnest(retries) AS retry, unnest(headers) AS header, unnest(payloads) AS payload) a
  WHERE a.id = a.holder AND a.payload IS NOT NULL;

  WITH added AS (
    INSERT INTO cb_jobs
        (id, message_id, due_at, priority, payload_size, blocked, waits, queue, type, position, key,
         expires_at, workflow_id)
    SELECT a.id, coalesce(a.message_id, a.id),
           coalesce(cb_time(a.at), cb_now() + cb_interval(a.delay), cb_now()),
           coalesce(a.priority, 0), a.size, a.key IS NOT NULL OR a.waits IS TRUE, a.waits IS TRUE,
           a.queue, a.type, a.position, a.key, cb_now() + cb_interval(a.time_to_live),
           CASE WHEN a.compensation IS NULL
                THEN coalesce(a.workflow_id, CASE WHEN a.waits THEN a.id END) END
    FROM (SELECT unnest(ids) AS id, unnest(holders) AS holder, unnest(queues) AS queue,
                 unnest(types) AS type, unnest(sizes) AS size, unnest(message_ids) AS message_id,
                 unnest(positions) AS position, unnest(priorities) AS priority,
                 unnest(delays) AS delay, unnest(times) AS at, unnest(keys) AS key,
                 unnest(workflow_ids) AS workflow_id, unnest(waits) AS waits,
                 unnest(compensations) AS compensation, unnest(times_to_live) AS time_to_live) a
    WHERE a.id = a.holder
    RETURNING queue, priority, due_at, blocked)
  SELECT count(cb_wake(sender, l.queue, l.priority, l.due_at)) INTO woken
  FROM (SELECT queue, priority, min(due_at) AS due_at FROM added
        WHERE sender IS NOT NULL AND NOT blocked GROUP BY queue, priority) l;

  IF cardinality(keys) > 0 THEN
    PERFORM cb_hint_keys(queues, keys, sender);
    IF cardinality(delays) + cardinality(times) + cardinality(waits) > 0 THEN
      PERFORM cb_park_jobs(ids);
    END IF;
  END IF;
  IF cardinality(times_to_live) > 0 THEN
    INSERT INTO cb_timers
    SELECT cb_now() + cb_interval(a.time_to_live), 'expire', array_agg(a.id)
    FROM unnest(ids, times_to_live) AS a (id, time_to_live)
    WHERE a.time_to_live IS NOT NULL GROUP BY a.time_to_live;
  END IF;
  IF cardinality(waits) > 0 OR workflow_ids[1] = ids[1] THEN
    PERFORM cb_add_waits(ids, holders, queues, workflow_ids, waits, dependencies, signals,
                         signal_timeouts, any_outcomes, compensations, sender);
  END IF;
  IF cardinality(message_ids) > 0 THEN
    INSERT INTO cb_message_uses (message_id, job_id)
    SELECT a.message_id, a.id FROM unnest(message_ids, ids, holders) AS a (message_id, id, holder)
    WHERE a.message_id IS NOT NULL AND a.id = a.holder;
  END IF;
END $fn$;

-- Ends the jobs that are still claimed with the given tokens, where 0 means unclaimed, and answers
-- with their ids. ids must be ascending: the index is then read in one pass, and width_bucket finds
-- each row's token. must_hold turns a lost claim into an error, so that a COMMIT sent right behind
-- does not run. A founder added jobs, and so starts a workflow unless it has one.
CREATE FUNCTION cb_end_jobs(
    ids bigint[], tokens bigint[], ending cb_final_state, attempts_used int, must_hold boolean,
    outputs bytea[] DEFAULT '{}', founders boolean[] DEFAULT '{}')
RETURNS bigint[] LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $fn$
DECLARE
  ended bigint[];
  queues text[];
  keys text[];
  members bigint[];
  workflows bigint[];
BEGIN
  WITH gone AS (
    DELETE FROM cb_jobs j
    WHERE j.id = ANY (ids) AND coalesce(j.token, 0) = tokens[width_bucket(j.id, (SELECT ids[:]))]
    RETURNING j.id, j.message_id, j.due_at, j.priority, j.attempts, j.queue, j.type, j.token,
              j.position, j.place, j.key,
              CASE WHEN cardinality(founders) > 0 AND founders[width_bucket(j.id, (SELECT ids[:]))]
                   THEN coalesce(j.workflow_id, j.id) ELSE j.workflow_id END AS workflow_id),
  kept AS (
    INSERT INTO cb_job_results (
        id, message_id, due_at, ended_at, priority, attempts, state, queue, type, token, position,
        place, key, workflow_id, grouped, output)
    SELECT id, message_id, due_at, cb_now(), priority, attempts + attempts_used, ending, queue,
           type, token, position, place, key, workflow_id, workflow_id IS NOT NULL,
           CASE WHEN cardinality(outputs) > 0
                THEN convert_from(outputs[width_bucket(id, (SELECT ids[:]))], 'UTF8')::json END
    FROM gone
    RETURNING id, queue, key, workflow_id)
  SELECT coalesce(array_agg(id), '{}'), array_agg(queue) FILTER (WHERE key IS NOT NULL),
         array_agg(key) FILTER (WHERE key IS NOT NULL),
         array_agg(id) FILTER (WHERE workflow_id IS NOT NULL),
         array_agg(workflow_id) FILTER (WHERE workflow_id IS NOT NULL)
  INTO ended, queues, keys, members, workflows FROM kept;

  IF must_hold AND cardinality(ended) < cardinality(ids) THEN
    RAISE EXCEPTION 'the claim on the job was lost' USING ERRCODE = 'CB001';
  END IF;
  IF keys IS NOT NULL THEN
    -- A worker opens the keys of what it ran by itself.
    PERFORM cb_hint_keys(queues, keys, CASE WHEN tokens[1] = 0 THEN 0 END);
  END IF;
  IF members IS NOT NULL THEN
    IF cardinality(founders) > 0 THEN
      INSERT INTO cb_workflows (id, queue)
      SELECT id, queue FROM cb_job_results WHERE id = ANY (members) AND (id = workflow_id) IS TRUE
      ON CONFLICT DO NOTHING;
    END IF;
    PERFORM cb_post_news(workflows, CASE WHEN ending = 'COMPLETED' THEN members END,
                         CASE WHEN tokens[1] = 0 THEN 0 END);
  END IF;
  RETURN ended;
END $fn$;
