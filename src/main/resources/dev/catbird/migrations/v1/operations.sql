-- What operators do to jobs, and how they find them.

-- For counting failed attempts over time. Only an attempt that fails pays for it.
CREATE INDEX ON cb_job_errors (failed_at);

-- Makes jobs that ended without completing due now, with a full set of attempts, and says how many
-- it did. One that never got past its wait waits again.
CREATE FUNCTION cb_retry_jobs(ids bigint[]) RETURNS int LANGUAGE plpgsql AS $fn$
DECLARE
  job cb_jobs;
  revived int := 0;
BEGIN
  FOR job IN
    WITH r AS (
      DELETE FROM cb_job_results WHERE id = ANY (ids) AND (state <> 'COMPLETED') IS TRUE
      RETURNING *, EXISTS (SELECT FROM cb_waits WHERE job_id = id AND NOT satisfied) AS waits)
    INSERT INTO cb_jobs (
        id, message_id, due_at, priority, payload_size, may_have_run, blocked, waits, queue, type,
        position, workflow_id, key, place)
    SELECT id, message_id, cb_now(), priority,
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
             WHERE queue = of_queue AND priority = lane AND NOT blocked AND j.due_at <= cb_now()
               AND (NOT thorough OR token IS NOT NULL)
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
