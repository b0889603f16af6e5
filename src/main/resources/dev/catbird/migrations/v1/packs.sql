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
