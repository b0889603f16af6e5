-- The application's own tables.

-- A row for each batch, written in the batch's transaction.
CREATE TABLE sent (batch bigint PRIMARY KEY, size int NOT NULL);

-- Puts effects and changes of claim in one order.
CREATE SEQUENCE moments;

-- What handlers write in their transactions. No constraint stands in the way of a duplicate.
CREATE TABLE effects (
  name    text COLLATE "C" NOT NULL,
  job     bigint NOT NULL,
  item    bigint NOT NULL,
  started bigint NOT NULL,
  ended   bigint NOT NULL,
  moment  bigint NOT NULL DEFAULT nextval('moments')
);

-- Every claim and release that committed, but for those of plain jobs.
CREATE TABLE claims (
  job     bigint NOT NULL,
  type    text NOT NULL,
  claimed boolean NOT NULL,
  at      timestamptz NOT NULL DEFAULT statement_timestamp(),
  moment  bigint NOT NULL DEFAULT nextval('moments')
);

CREATE FUNCTION record_claim() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO public.claims (job, type, claimed) VALUES (new.id, new.type, new.token IS NOT NULL);
  RETURN NULL;
END $$;

CREATE TRIGGER record_claim AFTER UPDATE OF token ON catbird.cb_jobs FOR EACH ROW
WHEN (new.queue <> 'plain' AND new.token IS DISTINCT FROM old.token) EXECUTE FUNCTION record_claim();

CREATE VIEW unfinished AS
SELECT 'job ' || j::text AS what FROM catbird.cb_jobs j
UNION ALL
SELECT 'failed job ' || r::text FROM catbird.cb_job_results r WHERE state = 'FAILED'
UNION ALL
SELECT 'workflow ' || w::text FROM catbird.cb_workflows w WHERE ended_at IS NULL
UNION ALL
SELECT 'messages without positions, from id ' || first_id FROM catbird.cb_unpositioned
UNION ALL
SELECT 'subscription ' || c::text FROM catbird.cb_cursors c
WHERE position < (SELECT max(last_position) FROM catbird.cb_runs)
UNION ALL
SELECT 'outbox row ' || payload FROM outbox;
