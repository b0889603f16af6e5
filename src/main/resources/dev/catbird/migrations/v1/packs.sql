-- Packs. Writing a row and its index entries is most of what it costs to end a job, so plain jobs
-- that complete together share one row of cb_job_results. They have no key, workflow, shared message
-- or output, and so nothing can change about them but their removal.
--
-- A pack holds jobs from one block of 128 ids. Its own id is the complement of its first job's, so
-- it is never taken for a job, and a block's packs are one short range of the primary key.

-- The jobs that a row stands for.
CREATE FUNCTION cb_members(id bigint, packed bigint[]) RETURNS bigint[] LANGUAGE sql IMMUTABLE
AS $fn$ SELECT coalesce(packed, ARRAY[id]) $fn$;

CREATE FUNCTION cb_may_pack(pack bigint, job bigint) RETURNS boolean LANGUAGE sql IMMUTABLE
AS $fn$ SELECT pack BETWEEN ~job AND ~(job & -128) $fn$;

-- An ended job, wherever it is. The planner inlines this, unless the argument is a subquery.
CREATE FUNCTION cb_result(job bigint) RETURNS TABLE (
    row_id bigint, id bigint, message_id bigint, due_at timestamptz, ended_at timestamptz, priority int,
    attempts int, state cb_final_state, queue text, type text, token bigint, "position" bigint,
    workflow_id bigint, key text, output json)
LANGUAGE sql STABLE AS $fn$
  SELECT id, id, message_id, due_at, ended_at, priority, attempts, state, queue, type, token,
         position, workflow_id, key, output
  FROM cb_job_results WHERE id = job AND packed IS NULL
  UNION ALL
  SELECT id, job, job, due_ats[array_position(packed, job)], ended_at, priority, attempts, state, queue,
         type, token, position, workflow_id, key, output
  FROM cb_job_results WHERE cb_may_pack(id, job) AND job = ANY (packed)
  LIMIT 1
$fn$;

-- Gives these jobs, and the others in their packs, rows of their own.
CREATE FUNCTION cb_unpack(jobs bigint[]) RETURNS void LANGUAGE plpgsql AS $fn$
BEGIN
  WITH packs AS (
    DELETE FROM cb_job_results
    WHERE id = ANY (ARRAY(SELECT row_id FROM unnest(jobs) AS job, cb_result(job) WHERE row_id < 0))
    RETURNING *)
  INSERT INTO cb_job_results (
      id, message_id, due_at, ended_at, priority, attempts, state, grouped, queue, type, token)
  SELECT j.id, j.id, j.due_at, ended_at, priority, attempts, state, grouped, queue, type, token
  FROM packs, unnest(packed, due_ats) AS j (id, due_at);
END $fn$;

-- Completes plain jobs as cb_end_jobs would. Answers with null if all were still claimed, and
-- otherwise with those that were. A job that stays alone gets an ordinary row.
CREATE FUNCTION cb_pack_jobs(ids bigint[], tokens bigint[], OUT ended bigint[]) LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $fn$
BEGIN
  WITH gone AS (
    DELETE FROM cb_jobs WHERE id = ANY (ids) AND token = tokens[width_bucket(id, (SELECT ids[:]))]
    RETURNING id, due_at, token, priority, attempts, queue, type),
  kept AS (
    INSERT INTO cb_job_results (
        id, message_id, due_at, ended_at, priority, attempts, state, grouped, queue, type, token,
        packed, due_ats)
    SELECT CASE WHEN count(*) > 1 THEN ~min(id) ELSE min(id) END, min(id), min(due_at), cb_now(),
           priority, attempts + 1, 'COMPLETED', false, queue, type, token,
           CASE WHEN count(*) > 1 THEN array_agg(id) END,
           CASE WHEN count(*) > 1 THEN array_agg(due_at) END
    FROM gone GROUP BY id & -128, token, priority, attempts, queue, type
    RETURNING cb_members(id, packed) AS jobs)
  SELECT CASE WHEN coalesce(sum(cardinality(jobs)), 0) < cardinality(ids)
              THEN ARRAY(SELECT unnest(jobs) FROM kept) END
  INTO ended FROM kept;
END $fn$;

-- The same for one, in a handler's transaction, at half the cost of cb_end_jobs.
CREATE FUNCTION cb_complete_job(job bigint, claim bigint, must_hold boolean) RETURNS boolean
LANGUAGE plpgsql SET enable_seqscan = off AS $fn$
DECLARE
  j record;
BEGIN
  DELETE FROM cb_jobs WHERE id = job AND token = claim
  RETURNING due_at, priority, attempts, queue, type INTO j;
  IF FOUND THEN
    INSERT INTO cb_job_results (
        id, message_id, due_at, ended_at, priority, attempts, state, grouped, queue, type, token)
    VALUES (job, job, j.due_at, cb_now(), j.priority, j.attempts + 1, 'COMPLETED', false, j.queue,
            j.type, claim);
  ELSIF must_hold THEN
    RAISE EXCEPTION 'the claim on the job was lost' USING ERRCODE = 'CB001';
  END IF;
  RETURN FOUND;
END $fn$;
