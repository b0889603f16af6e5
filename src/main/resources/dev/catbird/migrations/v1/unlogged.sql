-- Unlogged storage. A crash or a promotion empties these tables, all at once. The others hold what
-- was declared or set, and how far readers and schedules have come.

DO $fn$ DECLARE lost regclass; BEGIN
  FOREACH lost IN ARRAY ARRAY[
      $$cb_messages$$, $$cb_keys$$, $$cb_workers$$, $$cb_jobs$$, $$cb_job_results$$,
      $$cb_job_errors$$, $$cb_progress$$, $$cb_timers$$, $$cb_pulls$$, $$cb_cancel_requests$$,
      $$cb_key_hints$$, $$cb_key_holds$$, $$cb_unpositioned$$, $$cb_runs$$, $$cb_positions$$,
      $$cb_message_uses$$, $$cb_blocks$$, $$cb_workflows$$, $$cb_waits$$, $$cb_signals$$,
      $$cb_workflow_cancels$$, $$cb_news$$, $$cb_steps$$] LOOP
    EXECUTE format('ALTER TABLE %s SET UNLOGGED', lost);
  END LOOP;
END $fn$;

-- Empty until ids have been made safe after a crash. Not unique, so that no enqueue waits for
-- another's transaction.
CREATE UNLOGGED TABLE cb_intact (intact boolean NOT NULL DEFAULT true);
CREATE INDEX ON cb_intact (intact);
INSERT INTO cb_intact DEFAULT VALUES;

-- Where ids and positions go on after a crash: the microseconds since 2025. Neither is used up at
-- that rate, so this is past all that were given, of which no record is left.
CREATE FUNCTION cb_fresh_start() RETURNS bigint LANGUAGE sql
AS $fn$ SELECT cb_micros(clock_timestamp()) - cb_micros('2025-01-01 00:00+00') $fn$;

-- The sequence is logged, but a commit that wrote only unlogged rows does not wait for the log. So
-- a crash can take the sequence back behind ids that callers have seen. With the owner's rights,
-- since a role that may enqueue need not be one that may set a sequence.
CREATE FUNCTION cb_skip_lost_ids() RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $fn$
BEGIN
  BEGIN
    PERFORM pg_advisory_xact_lock($$cb_intact$$::regclass::oid::int, 0);
    -- The margin keeps clear of the ids that others are drawing after a skip of their own.
    IF nextval($$cb_ids$$) < cb_fresh_start() - 250000 THEN
      PERFORM setval($$cb_ids$$, cb_fresh_start());
    END IF;
    -- Undoing this block frees the lock now, and leaves the sequence as it is.
    RAISE SQLSTATE 'CB002';
  EXCEPTION WHEN SQLSTATE 'CB002' THEN
  END;
  INSERT INTO cb_intact DEFAULT VALUES;
END $fn$;

CREATE OR REPLACE FUNCTION cb_next_id() RETURNS bigint LANGUAGE plpgsql AS $fn$
BEGIN
  IF NOT EXISTS (SELECT FROM cb_intact WHERE intact) THEN
    PERFORM cb_skip_lost_ids();
  END IF;
  RETURN nextval($$cb_ids$$);
END $fn$;

CREATE OR REPLACE FUNCTION cb_next_ids(amount int) RETURNS bigint[] LANGUAGE plpgsql AS $fn$
DECLARE
  first bigint[] := ARRAY(SELECT cb_next_id() WHERE amount > 0);
BEGIN
  RETURN first || ARRAY(SELECT nextval($$cb_ids$$) FROM (SELECT generate_series(2, amount)) n);
END $fn$;

-- Or a process from before the crash could renew the heartbeat of one that came after it.
ALTER TABLE cb_workers ALTER id DROP IDENTITY;
ALTER TABLE cb_workers ALTER id SET DEFAULT cb_next_id();

-- For the sequencer, under its lock. To readers, the lost messages look as if pruned.
CREATE FUNCTION cb_restart_lost_stream() RETURNS void LANGUAGE plpgsql AS $fn$
DECLARE
  start bigint;
BEGIN
  IF (SELECT max(last_position) FROM cb_runs) IS NULL THEN
    UPDATE cb_stream
    SET pruned_through = greatest(cb_fresh_start(), pruned_through, (SELECT max(position) FROM cb_cursors))
    WHERE id RETURNING pruned_through INTO start;
    INSERT INTO cb_runs VALUES (start, start + 1, '-infinity');
    UPDATE cb_cursors SET position = start, holder = NULL, failures = 0, error = NULL;
  END IF;
END $fn$;
