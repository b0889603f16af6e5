-- What operators do to jobs, and how they find them.

-- Once an operator has made a publication FOR ALL TABLES, as tools for change data capture do,
-- PostgreSQL refuses to change rows of a table that has neither a primary key nor this.
ALTER TABLE cb_version REPLICA IDENTITY FULL;
ALTER TABLE cb_timers REPLICA IDENTITY FULL;
ALTER TABLE cb_pulls REPLICA IDENTITY FULL;
ALTER TABLE cb_cancel_requests REPLICA IDENTITY FULL;
ALTER TABLE cb_unpositioned REPLICA IDENTITY FULL;

-- For counting failed attempts over time. Only an attempt that fails pays for it.
CREATE INDEX ON cb_job_errors (failed_at);

-- Makes jobs that ended without completing due now, with a full set of attempts, and says how many
-- it did. One that never got past its wait waits again, and keeps its due time if a dependency ended it.
CREATE FUNCTION cb_retry_jobs(ids bigint[]) RETURNS int LANGUAGE plpgsql AS $fn$
DECLARE
  job cb_jobs;
  revived int := 0;
BEGIN
  FOR job IN
    WITH r AS (
      DELETE FROM cb_job_results WHERE id = ANY (ids) AND (state <> 'COMPLETED') IS TRUE
      RETURNING *, EXISTS (SELECT FROM cb_waits WHERE job_id = id AND NOT satisfied) AS waits,
                EXISTS (SELECT FROM cb_waits WHERE job_id = id AND ended_by IS NOT NULL) AS dependent)
    INSERT INTO cb_jobs (
        id, message_id, due_at, priority, payload_size, may_have_run, blocked, waits, queue, type,
        position, workflow_id, key, place)
    SELECT id, message_id, greatest(cb_now(), CASE WHEN dependent THEN due_at END), priority,
           (SELECT octet_length(payload::text) FROM cb_messages m WHERE m.id = r.message_id),
           NOT waits, key IS NOT NULL OR waits, waits, queue, type, position, workflow_id, key, place
    FROM r
    RETURNING *
  LOOP
    revived := revived + 1;
    DELETE FROM cb_cancel_requests WHERE job_id = job.id;
    DELETE FROM cb_progress WHERE job_id = job.id;
    -- A compensation that has not joined its workflow yet watches nothing.
    IF job.waits AND job.workflow_id IS NOT NULL THEN
      UPDATE cb_waits SET watching = job_id, deadline = NULL, ended_by = NULL WHERE job_id = job.id;
      PERFORM cb_post_news(ARRAY[job.workflow_id], ARRAY[job.id], 0);
    END IF;
    IF job.waits AND job.key ^@ 'c' THEN
      PERFORM cb_park_jobs(ARRAY[job.id]);
    ELSIF job.key IS NOT NULL THEN
      PERFORM cb_free_keys(ARRAY[job.id], ARRAY[job.queue], ARRAY[job.key]);
    ELSIF NOT job.waits THEN
      PERFORM cb_wake(0, job.queue, job.priority, job.due_at);
    END IF;
  END LOOP;
  RETURN revived;
END $fn$;

-- Ends a job that waits, asks a running one to stop, or gives up on one that has failed.
CREATE FUNCTION cb_cancel_job(job bigint) RETURNS boolean LANGUAGE plpgsql AS $fn$
DECLARE
  r cb_job_results;
BEGIN
  IF cardinality(cb_end_jobs(ARRAY[job], ARRAY[0::bigint], 'CANCELLED', 0, false)) > 0 THEN
    RETURN true;
  END IF;
  IF EXISTS (SELECT FROM cb_jobs WHERE id = job) THEN
    INSERT INTO cb_cancel_requests VALUES (job);
    PERFORM cb_notify(0, 'cancels');
    RETURN true;
  END IF;
  UPDATE cb_job_results SET state = 'CANCELLED', ended_at = cb_now()
  WHERE id = job AND state = 'FAILED' RETURNING * INTO r;
  IF r.key IS NOT NULL THEN
    PERFORM cb_free_keys(ARRAY[job], ARRAY[r.queue], ARRAY[r.key]);
  END IF;
  IF r.workflow_id IS NOT NULL THEN
    -- The resolver ends it again, in the state that its jobs now call for.
    UPDATE cb_workflows SET state = NULL, ended_at = NULL WHERE id = r.workflow_id;
    PERFORM cb_post_news(ARRAY[r.workflow_id], NULL, 0);
  END IF;
  RETURN r.id IS NOT NULL;
END $fn$;

-- The values that lead an index, each found by one seek however many rows have it.
CREATE FUNCTION cb_ended_types(of_queue text) RETURNS SETOF text LANGUAGE sql STABLE AS $fn$
  WITH RECURSIVE t AS (
    SELECT min(type) AS type FROM cb_job_results WHERE queue = of_queue
    UNION ALL
    SELECT (SELECT min(type) FROM cb_job_results WHERE queue = of_queue AND type > t.type)
    FROM t WHERE t.type IS NOT NULL)
  SELECT type FROM t WHERE type IS NOT NULL
$fn$;

CREATE FUNCTION cb_priorities(of_queue text) RETURNS SETOF int LANGUAGE sql STABLE AS $fn$
  WITH RECURSIVE p AS (
    SELECT 2147483648 AS priority
    UNION ALL
    SELECT greatest(
      (SELECT max(priority) FROM cb_jobs WHERE queue = of_queue AND priority < p.priority AND blocked),
      (SELECT max(priority) FROM cb_jobs WHERE queue = of_queue AND priority < p.priority AND NOT blocked))
    FROM p WHERE p.priority IS NOT NULL)
  SELECT priority::int FROM p WHERE priority < 2147483648
$fn$;

-- A lane's claimed jobs. Claims are not indexed, but lie at the head of their lane: unless it is to
-- be thorough, the search ends at the first thousand jobs of which none is claimed.
CREATE FUNCTION cb_claimed(of_queue text, lane int, thorough boolean)
RETURNS TABLE (id bigint, due_at timestamptz, type text, owner bigint) LANGUAGE plpgsql STABLE AS $fn$
DECLARE
  job record;
  unclaimed int := 0;
BEGIN
  FOR job IN SELECT j.id, j.due_at, j.type, j.token, j.owner FROM cb_jobs j
             WHERE queue = of_queue AND priority = lane AND NOT blocked
               AND j.due_at <= (SELECT cb_latest_claim()) AND (NOT thorough OR token IS NOT NULL)
             ORDER BY j.due_at, j.id LOOP
    IF job.token IS NULL THEN
      unclaimed := unclaimed + 1;
      EXIT WHEN unclaimed = 1000;
    ELSE
      unclaimed := 0;
      id := job.id;
      due_at := job.due_at;
      type := job.type;
      owner := job.owner;
      RETURN NEXT;
    END IF;
  END LOOP;
END $fn$;

-- Every queue that has a job, or that has been declared or configured.
CREATE FUNCTION cb_queue_names() RETURNS SETOF text LANGUAGE sql STABLE AS $fn$
  WITH RECURSIVE q AS (
    SELECT '' COLLATE "C" AS name
    UNION ALL
    SELECT least((SELECT min(queue) FROM cb_jobs WHERE queue > q.name AND blocked),
                 (SELECT min(queue) FROM cb_jobs WHERE queue > q.name AND NOT blocked),
                 (SELECT min(queue) FROM cb_job_results WHERE queue > q.name),
                 (SELECT min(name) FROM cb_queues WHERE name > q.name))
    FROM q WHERE q.name IS NOT NULL)
  SELECT name FROM q WHERE name <> ''
$fn$;

CREATE FUNCTION cb_live_state(token bigint, blocked boolean, waits boolean, parked boolean, due_at timestamptz)
RETURNS text LANGUAGE sql STABLE AS $fn$
  SELECT CASE WHEN token IS NOT NULL THEN 'RUNNING'
              WHEN waits OR (blocked AND NOT parked) THEN 'WAITING'
              WHEN due_at > cb_now() THEN 'SCHEDULED' ELSE 'READY' END
$fn$;

-- What there is to do for some queues: a kind, a subject and some numbers for each finding. Jobs are
-- sought from the head of every lane. A lane is discovered from its far end, where entries are
-- least likely to be dead. The search stops at 256 lanes per queue that have something to do.
CREATE FUNCTION cb_find_work(queues text[], types text[], horizon bigint)
RETURNS TABLE (kind text, subject text, detail text) LANGUAGE plpgsql STABLE AS $fn$
BEGIN
  RETURN QUERY
  WITH RECURSIVE lane AS (
    SELECT queue, 2147483648 AS priority, NULL::timestamptz AS due_at, NULL::bigint AS id,
           NULL::smallint AS lost_claims, 0 AS heads
    FROM unnest(queues) AS queue
    UNION ALL
    SELECT lane.queue, below.priority, head.due_at, head.id, head.lost_claims,
           lane.heads + (head.id IS NOT NULL)::int
    FROM lane
    CROSS JOIN LATERAL (
      SELECT priority FROM cb_jobs
      WHERE queue = lane.queue AND priority < lane.priority AND NOT blocked
      ORDER BY priority DESC LIMIT 1) below
    LEFT JOIN LATERAL (
      SELECT due_at, id, lost_claims FROM cb_jobs
      WHERE queue = lane.queue AND priority = below.priority AND NOT blocked
        AND due_at <= cb_now() + cb_interval(horizon) AND token IS NULL AND type = ANY (types)
      ORDER BY due_at, id LIMIT 1) head ON true
    WHERE lane.heads < 256)
  SELECT 'jobs', queue,
         concat_ws(' ', priority, cb_micros(due_at), id, cb_micros(cb_now()), lost_claims)
  FROM lane WHERE id IS NOT NULL
  UNION ALL
  SELECT 'keys', queue, '' FROM lane WHERE priority = 2147483648
    AND (SELECT id FROM cb_key_hints WHERE queue = lane.queue ORDER BY id DESC LIMIT 1) > 0
  UNION ALL
  SELECT 'queue', name, concat_ws(' ', paused::int, (coalesce(limits[1], limits[3]) IS NOT NULL)::int)
  FROM cb_queues WHERE paused OR coalesce(limits[1], limits[3]) IS NOT NULL
  UNION ALL
  SELECT 'TIMERS', '', ''
  WHERE least((SELECT min(due_at) FROM cb_timers), (SELECT min(expires_at) FROM cb_pulls)) <= cb_now()
  UNION ALL
  SELECT 'CANCELS', '', '' WHERE (SELECT max(job_id) FROM cb_cancel_requests) > 0
  UNION ALL
  SELECT 'WORKFLOWS', '', ''
  WHERE (SELECT max(id) FROM cb_news) > 0 OR (SELECT min(deadline) FROM cb_waits) <= cb_now()
     OR (SELECT max(workflow_id) FROM cb_workflow_cancels) > 0;
END $fn$;

-- All that a runtime polls for. A procedure, so that a lone statement can choose its isolation:
-- under a pool's SERIALIZABLE these reads would make the application's transactions fail.
CREATE PROCEDURE cb_survey(
    queues text[], types text[], horizon bigint, subscriptions text[], schedules text[],
    OUT kinds text[], OUT subjects text[], OUT details text[])
LANGUAGE plpgsql AS $fn$
BEGIN
  COMMIT;
  SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
  PERFORM set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
          set_config('jit', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true),
          set_config('lock_timeout', '250', true);

  SELECT array_agg(kind), array_agg(subject), array_agg(detail)
  INTO kinds, subjects, details
  FROM (
    SELECT * FROM cb_find_work(queues, types, horizon)
    UNION ALL
    SELECT 'stream', '',
           concat_ws(' ', coalesce(last, 0), (last IS NULL OR EXISTS (SELECT FROM cb_awaiting()))::int)
    FROM (SELECT max(last_position) AS last FROM cb_runs) runs
    UNION ALL
    SELECT 'cursor', name,
           concat_ws(' ', position, coalesce((SELECT id FROM cb_workers WHERE id = holder AND NOT lapsed), 0))
    FROM cb_cursors WHERE name = ANY (subscriptions)
    UNION ALL
    SELECT 'SCHEDULES', '', ''
    WHERE EXISTS (SELECT FROM cb_schedules
                  WHERE NOT paused AND next_at <= cb_now() + interval '1 second'
                    AND (NOT declared OR (name = ANY (schedules)) IS TRUE))) finding;
END $fn$;
