-- Workflows. A transaction that ends a job or sends a signal locks nothing of its workflow: it
-- commits a piece of news, and one resolver at a time draws the consequences from what the tables
-- then say. So a join opens exactly once, whatever the isolation level of those that it waited for.

CREATE INDEX ON cb_jobs (workflow_id, id) WHERE workflow_id IS NOT NULL;
CREATE INDEX ON cb_job_results (workflow_id, state) WHERE workflow_id IS NOT NULL;

-- A job that adds nothing and waits for nothing is a workflow too, but needs no row. state is null
-- until the end. verdict and last_original are set when compensations begin: the state that it
-- will end in, and the highest id among the jobs that can then no longer be retried.
CREATE TABLE cb_workflows (
  id            bigint PRIMARY KEY,
  cancelled     boolean NOT NULL DEFAULT false,
  queue         text COLLATE "C" NOT NULL,
  state         cb_final_state,
  ended_at      timestamptz,
  has_failed_job boolean NOT NULL DEFAULT false,
  verdict       cb_final_state,
  last_original bigint
);
CREATE INDEX ON cb_workflows (queue, has_failed_job, ended_at) WHERE state IS NOT NULL;

-- What a job waits or waited for. An open wait watches one live dependency, the last, and is looked
-- at only when that one ends: so a join costs nothing for each of the others. It watches its own
-- job once only a signal is left. ended_by is the dependency whose failure ended the job.
CREATE TABLE cb_waits (
  job_id         bigint PRIMARY KEY,
  workflow_id    bigint NOT NULL,
  any_outcome    boolean NOT NULL,
  compensation   boolean NOT NULL,
  satisfied      boolean NOT NULL DEFAULT false,
  timed_out      boolean NOT NULL DEFAULT false,
  watching       bigint,
  ended_by       bigint,
  deadline       timestamptz,
  signal_timeout interval,
  signal         text COLLATE "C",
  dependencies   bigint[] NOT NULL
);
CREATE INDEX ON cb_waits (workflow_id);
CREATE INDEX ON cb_waits (watching) WHERE watching IS NOT NULL;
CREATE INDEX ON cb_waits (deadline) WHERE deadline IS NOT NULL;

CREATE TABLE cb_signals (
  workflow_id bigint NOT NULL,
  name        text COLLATE "C" NOT NULL,
  payload     json NOT NULL,
  PRIMARY KEY (workflow_id, name)
);

-- Stands until the workflow has no live job. Claims read it too, so a job that was added while its
-- workflow was being cancelled never starts.
CREATE TABLE cb_workflow_cancels (workflow_id bigint PRIMARY KEY);

-- The jobs that completed, or began to wait. Without them: look at every wait of these workflows.
CREATE TABLE cb_news (
  id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  size      int NOT NULL,
  workflows bigint[] NOT NULL,
  jobs      bigint[]
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000,
        vacuum_truncate = false);
ALTER TABLE cb_news ALTER workflows SET STORAGE EXTERNAL, ALTER jobs SET STORAGE EXTERNAL;

-- The results of a job's durable steps.
CREATE TABLE cb_steps (
  job_id bigint NOT NULL,
  name   text COLLATE "C" NOT NULL,
  result json NOT NULL,
  PRIMARY KEY (job_id, name)
);

CREATE FUNCTION cb_post_news(workflow_ids bigint[], job_ids bigint[], sender bigint)
RETURNS void LANGUAGE plpgsql AS $fn$
BEGIN
  workflow_ids := ARRAY(SELECT DISTINCT unnest(workflow_ids));
  INSERT INTO cb_news (size, workflows, jobs)
  VALUES (coalesce(cardinality(job_ids), cardinality(workflow_ids)), workflow_ids, job_ids);
  PERFORM cb_notify(sender, 'workflows');
END $fn$;

-- For new jobs: the workflows that they start, and their waits. Dependencies are added in the same
-- transaction, so they are live, and a wait needs news only if it has none.
CREATE FUNCTION cb_add_waits(
    ids bigint[], holders bigint[], queues text[], workflow_ids bigint[], waits boolean[],
    dependencies text[], signals text[], signal_timeouts bigint[], any_outcomes boolean[],
    compensations boolean[], sender bigint)
RETURNS void LANGUAGE plpgsql AS $fn$
DECLARE
  workflows bigint[];
  jobs bigint[];
BEGIN
  WITH job AS MATERIALIZED (
    SELECT a.*, coalesce(a.workflow_id, a.id) AS workflow, coalesce(a.after::bigint[], '{}') AS list
    FROM unnest(ids, holders, queues, workflow_ids, waits, dependencies, signals, signal_timeouts,
                any_outcomes, compensations)
        AS a (id, holder, queue, workflow_id, waits, after, signal, timeout, any_outcome, dormant)
    WHERE a.id = a.holder AND (a.waits OR a.workflow_id = a.id)),
  founded AS (INSERT INTO cb_workflows (id, queue) SELECT id, queue FROM job WHERE id = workflow),
  added AS (
    INSERT INTO cb_waits (job_id, workflow_id, any_outcome, compensation, watching, deadline,
                          signal_timeout, signal, dependencies)
    SELECT id, workflow, any_outcome IS TRUE OR dormant IS TRUE, dormant IS TRUE,
           CASE WHEN dormant IS NULL THEN coalesce(list[cardinality(list)], id) END,
           CASE WHEN dormant IS NULL AND after IS NULL THEN cb_now() + cb_interval(timeout) END,
           cb_interval(timeout), signal, list
    FROM job WHERE job.waits
    RETURNING job_id, workflow_id, watching)
  -- Nobody knows the id of a workflow that starts here, so its first job has no early signal.
  SELECT array_agg(workflow_id), array_agg(job_id) INTO workflows, jobs
  FROM added WHERE watching = job_id AND job_id <> workflow_id;

  IF jobs IS NOT NULL THEN
    PERFORM cb_post_news(workflows, jobs, sender);
  END IF;
END $fn$;

-- A workflow's final state, RUNNING, or null if there is none with this id.
CREATE FUNCTION cb_workflow_state(workflow bigint) RETURNS text LANGUAGE sql STABLE AS $fn$
  SELECT coalesce(
    (SELECT coalesce(state::text, 'RUNNING') FROM cb_workflows WHERE id = workflow),
    (SELECT CASE WHEN workflow_id IS NULL THEN 'RUNNING' END FROM cb_jobs WHERE id = workflow),
    (SELECT CASE WHEN workflow_id IS NULL THEN state::text END FROM cb_result(workflow)))
$fn$;

-- The lock under which a signal's sender and its deadline agree on who came first. Workflows share
-- 256 of them, so that no transaction fills the server's lock table.
CREATE FUNCTION cb_signal_lock(workflow bigint) RETURNS bigint LANGUAGE sql STABLE
AS $fn$ SELECT ($$cb_signals$$::regclass::oid::bigint << 8) | (workflow & 255) $fn$;

CREATE FUNCTION cb_send_signal(workflow bigint, signal_name text, body json, sender bigint)
RETURNS text LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $fn$
DECLARE
  state text;
BEGIN
  PERFORM pg_advisory_xact_lock_shared(cb_signal_lock(workflow));
  state := cb_workflow_state(workflow);
  IF state IS NULL THEN
    RETURN 'UNKNOWN_WORKFLOW';
  ELSIF state <> 'RUNNING' THEN
    RETURN 'WORKFLOW_ENDED';
  ELSIF EXISTS (SELECT FROM cb_signals WHERE workflow_id = workflow AND name = signal_name) THEN
    RETURN 'ALREADY_SENT';
  ELSIF (SELECT bool_and(timed_out OR (deadline <= cb_now()) IS TRUE) FROM cb_waits
         WHERE workflow_id = workflow AND signal = signal_name
           AND (timed_out OR watching IS NOT NULL)) THEN
    RETURN 'TOO_LATE';
  END IF;
  INSERT INTO cb_signals VALUES (workflow, signal_name, body) ON CONFLICT DO NOTHING;
  IF NOT FOUND THEN
    RETURN 'ALREADY_SENT';
  END IF;
  PERFORM cb_post_news(ARRAY[workflow], NULL, sender);
  RETURN 'ACCEPTED';
END $fn$;
