-- Partitioned storage. Payloads and ended jobs are written to the open one of eight partitions, which
-- are used in turn. Retention moves what must stay to partition 0, and truncates the rest.
--
-- The partitions never change, so none can be missing. Dropping one would lock its parent, and so
-- wait for every transaction that has enqueued; truncating locks only the partition itself.

-- In this order, and from swept back to sealed for the payloads, and then to empty. A closed partition
-- may still get rows from statements that began earlier; a sealed one gets none.
CREATE TYPE cb_part_state AS ENUM ('empty', 'next', 'open', 'closed', 'sealed', 'sweeping', 'swept');

-- keep is the retention of most of its jobs. changed_by is the transaction that everyone must have
-- seen before the next step. The ids are the bounds of its payloads, once it is sealed.
CREATE TABLE cb_parts (
  part         smallint PRIMARY KEY,
  state        cb_part_state NOT NULL DEFAULT 'empty',
  results_gone boolean NOT NULL DEFAULT false,
  opened_at    timestamptz,
  closed_at    timestamptz,
  keep         interval,
  changed_by   xid8,
  swept_to     bigint,
  first_id     bigint,
  last_id      bigint
);
INSERT INTO cb_parts (part, state, opened_at) VALUES (1, 'open', cb_now());
INSERT INTO cb_parts (part) SELECT generate_series(2, 8);

-- What runtimes last said of their queues. The jobs of any other queue are kept.
CREATE TABLE cb_retentions (queue text COLLATE "C" PRIMARY KEY, keep interval NOT NULL);

-- A sequence, because it is cheap to read for each row, and the same under every snapshot.
CREATE SEQUENCE cb_open_part_number;
DO $fn$ BEGIN PERFORM setval($$cb_open_part_number$$, 1); END $fn$;

-- Not volatile, or COPY would place each row alone.
CREATE FUNCTION cb_open_part() RETURNS smallint LANGUAGE plpgsql STABLE
AS $fn$ BEGIN RETURN pg_sequence_last_value($$cb_open_part_number$$); END $fn$;

-- The tables so far become partition 0. Published messages go straight there, and the constraint
-- tells the planner so.
DO $fn$ DECLARE t record; name text; BEGIN
  FOR t IN SELECT * FROM (VALUES
      ($$cb_messages$$, '(CASE WHEN topic IS NULL THEN part ELSE 0 END)', ', CHECK (topic IS NULL)'),
      ($$cb_job_results$$, 'part', '')) AS v (parent, key, rule) LOOP
    name := (parse_ident(t.parent))[2];
    EXECUTE format('ALTER TABLE %s ADD part smallint NOT NULL DEFAULT 0', t.parent);
    EXECUTE format('ALTER TABLE %s RENAME TO %I', t.parent, name || '_0');
    EXECUTE format('CREATE TABLE %1$s (LIKE %1$s_0 INCLUDING COMPRESSION) PARTITION BY LIST (%2$s)',
                   t.parent, t.key);
    EXECUTE format('ALTER TABLE %s ALTER part SET DEFAULT %s()', t.parent, $$cb_open_part$$);
    FOR part IN 0 .. 8 LOOP
      IF part > 0 THEN
        EXECUTE format('CREATE TABLE %1$s_%2$s (LIKE %1$s_0 INCLUDING ALL %3$s)
                        WITH (toast_tuple_target = 8160)', t.parent, part, t.rule);
      END IF;
      EXECUTE format('ALTER TABLE %1$s ATTACH PARTITION %1$s_%2$s FOR VALUES IN (%2$s)', t.parent, part);
    END LOOP;
  END LOOP;
END $fn$;

-- For claims: reads only the partitions that can hold these ids.
CREATE FUNCTION cb_find_messages(ids bigint[]) RETURNS SETOF cb_messages LANGUAGE plpgsql STABLE AS $fn$
BEGIN
  IF cardinality(ids) > 0 THEN
    RETURN QUERY
    SELECT m.* FROM (
      SELECT 0 AS part
      UNION ALL
      SELECT part FROM cb_parts, (SELECT min(id), max(id) FROM unnest(ids) AS id) wanted
      WHERE part > 0 AND (part = (SELECT cb_open_part())
        OR state <> 'empty' AND (last_id < wanted.min OR first_id > wanted.max) IS NOT TRUE)) p,
    LATERAL (SELECT * FROM cb_messages
             WHERE CASE WHEN topic IS NULL THEN part ELSE 0 END = p.part AND id = ANY (ids) OFFSET 0) m;
  END IF;
END $fn$;

CREATE FUNCTION cb_part_table(part smallint, payloads boolean) RETURNS regclass LANGUAGE sql STABLE AS $fn$
  SELECT (CASE WHEN payloads THEN $$cb_messages_$$ ELSE $$cb_job_results_$$ END || part)::regclass
$fn$;

-- A clause that samples some 64 pages of a partition.
CREATE FUNCTION cb_part_sample(leaf regclass) RETURNS text LANGUAGE sql AS $fn$
  SELECT format('%s s TABLESAMPLE SYSTEM (%s)', leaf,
                least(100, 100 * 64 * 8192.0 / greatest(1, pg_relation_size(leaf))))
$fn$;

-- Whether no snapshot is left from before a transaction. TRUNCATE does not respect snapshots.
-- age() takes 32 bits, so it cannot judge an id that is very old, or was restored from another server.
CREATE FUNCTION cb_seen_by_all(change xid8) RETURNS boolean LANGUAGE sql AS $fn$
  SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint - change::text::bigint
      NOT BETWEEN 0 AND 2147483647 OR NOT EXISTS (
    SELECT FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid() AND usesysid IS NOT NULL
      AND age(backend_xmin) >= age(change::xid))
$fn$;

-- Others queue behind whoever waits for a lock. So this asks for it only if no holder in its way
-- lasts for a twentieth of a second, and then waits no longer than that.
CREATE FUNCTION cb_lock_part(leaf regclass, against_readers boolean) RETURNS boolean LANGUAGE plpgsql
SET lock_timeout = '50ms' AS $fn$
DECLARE
  holders text[];
BEGIN
  FOR look IN 1 .. 2 LOOP
    holders := ARRAY(
      SELECT virtualtransaction FROM pg_locks
      WHERE relation = leaf AND pid IS DISTINCT FROM pg_backend_pid()
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
        AND (against_readers OR mode NOT IN ('AccessShareLock', 'RowShareLock')) AND mode <> 'SIReadLock'
        AND (look = 1 OR virtualtransaction = ANY (holders)));
    IF cardinality(holders) = 0 THEN
      EXECUTE format('LOCK TABLE %s IN %s MODE', leaf,
                     CASE WHEN against_readers THEN 'ACCESS EXCLUSIVE' ELSE 'SHARE' END);
      RETURN true;
    END IF;
    PERFORM pg_sleep(0.05) WHERE look = 1;
  END LOOP;
  RETURN false;
EXCEPTION WHEN lock_not_available THEN
  RETURN false;
END $fn$;

-- With the owner's rights, so that a runtime's role needs only those to rows. It takes no argument,
-- and truncates only what a sweep has left to it.
CREATE FUNCTION cb_truncate_swept_part() RETURNS boolean LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $fn$
DECLARE
  p cb_parts;
BEGIN
  SELECT * INTO p FROM cb_parts WHERE state = 'swept' FOR UPDATE SKIP LOCKED;
  IF NOT FOUND OR NOT cb_seen_by_all(p.changed_by) THEN
    RETURN false;
  ELSIF NOT cb_lock_part(cb_part_table(p.part, p.results_gone), true) THEN
    RETURN false;
  END IF;
  EXECUTE format('TRUNCATE %s', cb_part_table(p.part, p.results_gone));
  IF p.results_gone THEN
    UPDATE cb_parts SET state = 'empty', results_gone = false, first_id = NULL, last_id = NULL
    WHERE part = p.part;
  ELSE
    UPDATE cb_parts SET state = 'sealed', results_gone = true WHERE part = p.part;
  END IF;
  RETURN true;
END $fn$;

-- The median retention of a partition's ended jobs, or null if that is for ever or it has none.
CREATE FUNCTION cb_part_keep(part smallint, OUT keep interval) LANGUAGE plpgsql AS $fn$
BEGIN
  EXECUTE format('SELECT (array_agg(r.keep ORDER BY r.keep))[(count(*) + 1) / 2] FROM %s
                  LEFT JOIN %s r USING (queue), unnest(%s(s.id, s.packed))',
                 cb_part_sample(cb_part_table(part, false)), $$cb_retentions$$, $$cb_members$$)
  INTO keep;
END $fn$;

-- Opens the next partition, once this one has a megabyte and a quarter of its retention has passed.
-- In two transactions, since setval cannot be undone and must never name an empty one.
CREATE FUNCTION cb_open_next_part() RETURNS boolean LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $fn$
DECLARE
  p cb_parts;
BEGIN
  -- A dump reads the sequence later than the tables, so after a restore the two can disagree. Rows
  -- go where the sequence says.
  IF EXISTS (SELECT FROM cb_parts WHERE part = cb_open_part() AND state NOT IN ('next', 'open')) THEN
    UPDATE cb_parts SET state = 'closed', closed_at = cb_now(), changed_by = pg_current_xact_id(),
        keep = coalesce(cb_part_keep(part), interval '0')
    WHERE state IN ('next', 'open');
    UPDATE cb_parts SET state = 'open', opened_at = cb_now(), results_gone = false, first_id = NULL,
        last_id = NULL
    WHERE part = cb_open_part();
    RETURN true;
  END IF;
  PERFORM setval($$cb_open_part_number$$, part) FROM cb_parts WHERE state = 'next';
  IF FOUND THEN
    UPDATE cb_parts SET state = 'closed', closed_at = cb_now(), changed_by = pg_current_xact_id()
    WHERE state = 'open';
    UPDATE cb_parts SET state = 'open', opened_at = cb_now() WHERE state = 'next';
    RETURN true;
  END IF;
  SELECT * INTO p FROM cb_parts WHERE state = 'open';
  IF pg_table_size(cb_part_table(p.part, true)) + pg_table_size(cb_part_table(p.part, false)) < 1048576
      OR NOT EXISTS (SELECT FROM cb_parts WHERE state = 'empty') THEN
    RETURN false;
  END IF;
  p.keep := cb_part_keep(p.part);
  IF p.keep IS NULL OR cb_now() - p.opened_at < p.keep / 4 THEN
    RETURN false;
  END IF;
  UPDATE cb_parts SET keep = p.keep WHERE part = p.part;
  UPDATE cb_parts SET state = 'next' WHERE part = (SELECT min(part) FROM cb_parts WHERE state = 'empty');
  RETURN true;
END $fn$;

-- No statement is left that knew the partition as open, and no transaction that wrote to it.
CREATE FUNCTION cb_seal_part() RETURNS boolean LANGUAGE plpgsql AS $fn$
DECLARE
  p cb_parts;
BEGIN
  SELECT * INTO p FROM cb_parts WHERE state = 'closed' ORDER BY closed_at LIMIT 1;
  IF NOT FOUND OR NOT cb_seen_by_all(p.changed_by) THEN
    RETURN false;
  ELSIF NOT (cb_lock_part(cb_part_table(p.part, true), false)
             AND cb_lock_part(cb_part_table(p.part, false), false)) THEN
    RETURN false;
  END IF;
  EXECUTE format('SELECT min(id), max(id) FROM %s', cb_part_table(p.part, true)) INTO p.first_id, p.last_id;
  UPDATE cb_parts SET state = 'sealed', first_id = p.first_id, last_id = p.last_id WHERE part = p.part;
  RETURN true;
END $fn$;

-- Ended jobs are swept when the youngest is past its retention. Their payloads follow when jobs need
-- no more than a fifth of them, or after as long again.
CREATE FUNCTION cb_begin_sweep() RETURNS boolean LANGUAGE plpgsql AS $fn$
DECLARE
  p cb_parts;
  ripe boolean;
BEGIN
  FOR p IN SELECT * FROM cb_parts WHERE state = 'sealed' AND closed_at + keep <= cb_now()
           ORDER BY closed_at LOOP
    ripe := NOT p.results_gone OR p.closed_at + 2 * p.keep <= cb_now();
    IF NOT ripe THEN
      EXECUTE format('SELECT count(coalesce((SELECT id FROM %s WHERE id = s.id),
                                            (SELECT id FROM %s(s.id)))) <= count(*) / 5 FROM %s',
                     $$cb_jobs$$, $$cb_result$$, cb_part_sample(cb_part_table(p.part, true)))
      INTO ripe;
    END IF;
    IF ripe THEN
      UPDATE cb_parts SET state = 'sweeping', swept_to = -9223372036854775807 WHERE part = p.part;
      RETURN true;
    END IF;
  END LOOP;
  RETURN false;
END $fn$;

-- Only a completed job that stands alone goes with its partition: it can never change again. What
-- other tables hold of it is deleted here.
CREATE FUNCTION cb_sweep_results(of_part smallint, low bigint, high bigint)
RETURNS void LANGUAGE plpgsql AS $fn$
DECLARE
  t record;
  jobs bigint[];
BEGIN
  PERFORM pg_advisory_xact_lock_shared(cb_keys_lock());
  UPDATE cb_job_results r SET part = 0
  WHERE part = of_part AND id BETWEEN low AND high
    AND (state = 'COMPLETED' AND NOT grouped AND position IS NULL
         AND ended_at + (SELECT keep FROM cb_retentions WHERE queue = r.queue) <= cb_now()) IS NOT TRUE;
  jobs := ARRAY(SELECT unnest(cb_members(id, packed)) FROM cb_job_results
                WHERE part = of_part AND id BETWEEN low AND high ORDER BY 1);

  FOR t IN SELECT * FROM (VALUES
      ($$cb_messages_0$$, 'id'), ($$cb_keys$$, 'holder'), ($$cb_job_errors$$, 'job_id'),
      ($$cb_waits$$, 'job_id'), ($$cb_progress$$, 'job_id'), ($$cb_steps$$, 'job_id'),
      ($$cb_signals$$, 'workflow_id')) AS v (name, job) LOOP
    -- A locked key is a unique one that an open transaction is taking over.
    EXECUTE format('DELETE FROM %1$s WHERE ctid = ANY (ARRAY(
                      SELECT ctid FROM %1$s t WHERE %2$s BETWEEN $1 AND $2
                        AND %2$s = ($3)[width_bucket(%2$s, $3)]
                      FOR UPDATE SKIP LOCKED))', t.name, t.job)
    USING jobs[1], jobs[cardinality(jobs)], jobs;
  END LOOP;
END $fn$;

CREATE FUNCTION cb_sweep_payloads(of_part smallint, low bigint, high bigint)
RETURNS void LANGUAGE plpgsql AS $fn$
BEGIN
  UPDATE cb_messages SET part = 0
  WHERE CASE WHEN topic IS NULL THEN part ELSE 0 END = of_part AND id = ANY (ARRAY(
    SELECT id FROM cb_jobs WHERE id BETWEEN low AND high
    UNION ALL SELECT id FROM cb_job_results WHERE id BETWEEN low AND high
    UNION ALL SELECT unnest(packed) FROM cb_job_results WHERE id BETWEEN ~high AND ~(low & -128)));
END $fn$;

-- One step of retention, in a READ COMMITTED transaction of its own. Says whether it did anything.
-- One partition is swept at a time, or a payload could be kept for a job that is about to go.
CREATE FUNCTION cb_turn_parts() RETURNS boolean LANGUAGE plpgsql AS $fn$
DECLARE
  p cb_parts;
  low bigint;
  high bigint;
BEGIN
  IF current_setting('transaction_read_only') = 'on'
      OR NOT pg_try_advisory_xact_lock($$cb_parts$$::regclass::oid::int, 0) THEN
    RETURN false;
  ELSIF cb_open_next_part() THEN
    RETURN true;
  END IF;
  SELECT * INTO p FROM cb_parts WHERE state >= 'sweeping';
  IF p.state = 'sweeping' THEN
    EXECUTE format('SELECT min(id), max(id) FROM (SELECT id %s FROM %s WHERE id > $1 ORDER BY id LIMIT 10000) b',
                   CASE WHEN NOT p.results_gone THEN format(', unnest(%s(id, packed))', $$cb_members$$) END,
                   cb_part_table(p.part, p.results_gone))
    INTO low, high USING p.swept_to;
    IF high IS NULL THEN
      UPDATE cb_parts SET state = 'swept', changed_by = pg_current_xact_id() WHERE part = p.part;
      RETURN true;
    ELSIF p.results_gone THEN
      PERFORM cb_sweep_payloads(p.part, low, high);
    ELSE
      PERFORM cb_sweep_results(p.part, low, high);
    END IF;
    UPDATE cb_parts SET swept_to = high WHERE part = p.part;
    RETURN true;
  ELSIF (CASE WHEN p.state = 'swept' THEN cb_truncate_swept_part() ELSE cb_begin_sweep() END) THEN
    RETURN true;
  END IF;
  RETURN cb_seal_part();
END $fn$;
