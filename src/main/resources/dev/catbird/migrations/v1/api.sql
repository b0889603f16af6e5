-- The contract for triggers and for other languages. These keep the Java API's rules, with its
-- default limits.

-- Busy callers assign the answer, because PERFORM would start an executor for each check.
CREATE FUNCTION cb_require(holds boolean, otherwise text) RETURNS boolean LANGUAGE plpgsql AS $fn$
BEGIN
  IF holds IS NOT TRUE THEN
    RAISE EXCEPTION '%', otherwise USING ERRCODE = 'invalid_parameter_value';
  END IF;
  RETURN true;
END $fn$;

CREATE FUNCTION cb_is_name(name text) RETURNS boolean LANGUAGE sql IMMUTABLE
AS $fn$ SELECT octet_length(name) <= 255 AND name ~ '\S' AND name !~ '[\x01-\x1f\x7f-\x9f]' $fn$;

-- A key as the one-row array that the internal functions take.
CREATE FUNCTION cb_checked_key(what text, key text) RETURNS text[] LANGUAGE plpgsql AS $fn$
DECLARE
  ok boolean;
BEGIN
  IF key IS NULL THEN
    RETURN '{}';
  END IF;
  ok := cb_require(octet_length(key) BETWEEN 1 AND 1024, what || ' must have 1 to 1024 bytes.');
  RETURN ARRAY[key];
END $fn$;

-- JSON in which every quote begins or ends a string, and every backslash begins an escape.
CREATE FUNCTION cb_plain_quotes(payload text) RETURNS text LANGUAGE sql IMMUTABLE
AS $fn$ SELECT replace(replace(payload, E'\\\\', '_'), E'\\"', '_') $fn$;

-- Few payloads have enough brackets to need the walk. Taking out the innermost pairs, which are
-- most of them, takes out one level.
CREATE FUNCTION cb_is_too_deep(payload text) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $fn$
DECLARE
  brackets text;
BEGIN
  IF octet_length(payload) - octet_length(replace(replace(payload, '[', ''), '{', '')) <= 1000 THEN
    RETURN false;
  END IF;
  brackets := regexp_replace(cb_plain_quotes(payload), '(?:"[^"]*"|[^][{}"])+', '', 'g');
  brackets := replace(translate(brackets, '{}', '[]'), '[]', '');
  RETURN EXISTS (
      SELECT FROM (
          SELECT sum(CASE bracket WHEN '[' THEN 1 ELSE -1 END) OVER (ROWS UNBOUNDED PRECEDING) AS depth
          FROM string_to_table(brackets, NULL) AS bracket) walk
      WHERE depth >= 1000);
END $fn$;

-- Such a number covers one of the samples, which few other payloads pass. Between two commas
-- there is at most one number.
CREATE FUNCTION cb_has_long_number(payload text, bytes bytea) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE AS $fn$
BEGIN
  IF NOT EXISTS (
      SELECT FROM generate_series(1, length(bytes), 50000) AS sample
      WHERE encode(substr(bytes, sample, 64), 'escape') ~ '^[-+.eE0-9]{64}$') THEN
    RETURN false;
  END IF;
  RETURN EXISTS (
      SELECT FROM string_to_table(
          regexp_replace(cb_plain_quotes(payload), '(?:"[^"]*"|[^0123456789,"])+', '', 'g'), ',') AS digits
      WHERE octet_length(digits) > 100000);
END $fn$;

-- Whether an object's key has the escape of half a surrogate pair, which Java reads only in a value.
CREATE FUNCTION cb_has_broken_key(payload text) RETURNS boolean LANGUAGE sql IMMUTABLE AS $fn$
  SELECT regexp_replace(cb_plain_quotes(payload), E'\\\\ud[89ab]..\\\\ud[c-f]..', '_', 'gi')
      ~* E'\\\\ud[89a-f][^"]*"\\s*:'
$fn$;

CREATE FUNCTION cb_checked_payload(payload json) RETURNS bytea LANGUAGE plpgsql AS $fn$
DECLARE
  ok boolean;
  source text := coalesce(payload::text, 'null');
  bytes bytea := convert_to(source, 'UTF8');
BEGIN
  IF length(bytes) > 2000 THEN
    ok := cb_require(length(bytes) <= 8388608, format(
        'The payload is %s bytes and the limit is 8 MiB. Store it elsewhere and pass a reference.',
        length(bytes)));
    ok := cb_require(NOT cb_is_too_deep(source),
                     'The payload is nested more than 1,000 levels deep.')
        AND cb_require(length(bytes) <= 100000 OR NOT cb_has_long_number(source, bytes),
                       'The payload has a number of more than 100,000 digits.');
  END IF;
  IF strpos(source, E'\\ud') + strpos(source, E'\\uD') > 0 THEN
    ok := cb_require(NOT cb_has_broken_key(source),
                     'The payload has a key with half a surrogate pair.');
  END IF;
  RETURN bytes;
END $fn$;

CREATE FUNCTION cb_checked_headers(headers json) RETURNS bytea LANGUAGE plpgsql AS $fn$
BEGIN
  IF headers IS NOT NULL THEN
    -- The text is stored as it stands, white space included.
    PERFORM cb_require(octet_length(headers::text) <= 262144,
        'The headers must be 16 KiB in all, and 256 KiB as JSON text.');
    PERFORM cb_require(json_typeof(headers) = 'object', 'The headers must be a JSON object.');
    PERFORM cb_require(
        coalesce(bool_and(json_typeof(value) = 'string' AND cb_is_name(key)), true)
            AND coalesce(sum(octet_length(key) + octet_length(value #>> '{}')), 0) <= 16384,
        'Headers must be strings with printable names of 1 to 255 bytes, 16 KiB in all.')
    FROM json_each(headers);
  END IF;
  RETURN convert_to(headers::text, 'UTF8');
END $fn$;

CREATE FUNCTION cb_checked_micros(what text, duration interval) RETURNS bigint LANGUAGE plpgsql AS $fn$
DECLARE
  ok boolean;
BEGIN
  ok := cb_require(duration IS NULL OR duration BETWEEN interval '0' AND interval '36525 days',
                     what || ' must be from 0 to 100 years.');
  RETURN extract(epoch FROM duration) * 1000000;
END $fn$;

-- NOTIFY lets one transaction commit at a time, so a session notifies only for a write that ends a
-- lull or goes elsewhere than its last, and then now and then. Null means not this time.
CREATE FUNCTION cb_sender(target text) RETURNS bigint LANGUAGE plpgsql AS $fn$
DECLARE
  now bigint := cb_micros(clock_timestamp());
  last text[] := string_to_array(current_setting('catbird.last_write', true), ' ');
  quiet boolean := last[3] = hashtext(target)::text
      AND now - last[1]::bigint < 4000 AND now - last[2]::bigint < 80000;
BEGIN
  target := set_config('catbird.last_write',
      concat_ws(' ', now, CASE WHEN quiet THEN last[2]::bigint ELSE now END, hashtext(target)), false);
  RETURN CASE WHEN quiet THEN NULL ELSE 0 END;
END $fn$;

CREATE FUNCTION cb_enqueue(
    type text, payload json DEFAULT NULL, priority int DEFAULT 0, delay interval DEFAULT NULL,
    due_at timestamptz DEFAULT NULL, time_to_live interval DEFAULT NULL,
    deduplication_key text DEFAULT NULL, unique_key text DEFAULT NULL,
    ordering_key text DEFAULT NULL, concurrency_key text DEFAULT NULL,
    max_attempts int DEFAULT NULL, headers json DEFAULT NULL, OUT id bigint, OUT duplicate boolean)
LANGUAGE plpgsql AS $fn$
DECLARE
  ok boolean;
  declared cb_job_types;
  body bytea := cb_checked_payload(payload);
  head bytea := cb_checked_headers(headers);
  sender bigint;
  life bigint;
  key text;
BEGIN
  SELECT * INTO declared FROM cb_job_types t WHERE t.name = type;
  ok := FOUND OR cb_require(false, format(
      'No job type %L has been declared. Start a runtime that handles it, or call catbird.declare.',
      left(type, 255)));
  sender := cb_sender(concat_ws(' ', declared.queue, priority, delay, due_at));

  -- The commonest enqueue, spared the arrays of cb_add_jobs.
  IF num_nonnulls(delay, due_at, time_to_live, deduplication_key, unique_key, ordering_key,
                  concurrency_key, max_attempts, declared.signal, declared.time_to_live) = 0 THEN
    id := cb_next_id();
    duplicate := false;
    INSERT INTO cb_messages (id, created_at, headers, payload)
    VALUES (id, cb_now(), headers, coalesce(payload, 'null'));
    INSERT INTO cb_jobs (id, message_id, due_at, priority, payload_size, queue, type)
    VALUES (id, id, cb_now(), coalesce(priority, 0), length(body) + coalesce(length(head), 0),
            declared.queue, declared.name);
    IF sender IS NOT NULL THEN
      PERFORM cb_wake(sender, declared.queue, coalesce(priority, 0), cb_now());
    END IF;
    RETURN;
  END IF;

  ok := cb_require(delay IS NULL OR due_at IS NULL, 'Give a delay or a due time, not both.')
      AND cb_require(due_at IS NULL OR due_at BETWEEN 'epoch' AND '9999-12-31 23:59:59+00',
                     'The due time must lie in the years 1970 to 9999.')
      AND cb_require(time_to_live IS NULL OR time_to_live >= interval '1 millisecond',
                     'The time to live must be at least 1 ms.')
      AND cb_require(coalesce(max_attempts, 1) >= 1, 'The number of attempts must be at least 1.')
      AND cb_require(deduplication_key IS NULL OR unique_key IS NULL,
                     'Give a deduplication key or a unique key, not both.')
      AND cb_require(unique_key IS NULL OR concurrency_key IS NULL,
                     'Give a unique key or a concurrency key, not both.')
      AND cb_require(ordering_key IS NULL OR concurrency_key IS NULL,
                     'Give an ordering key or a concurrency key, not both.');
  life := coalesce(cb_checked_micros('The time to live', time_to_live), declared.time_to_live);
  key := coalesce('o' || (cb_checked_key('The ordering key', ordering_key))[1],
                  'c' || (cb_checked_key('The concurrency key', concurrency_key))[1],
                  'u' || declared.name || chr(31) || unique_key);

  SELECT added.holders[1], added.holders[1] <> added.ids[1] INTO id, duplicate
  FROM cb_add_jobs(
      ids => '{}', queues => ARRAY[declared.queue], types => ARRAY[declared.name],
      sizes => ARRAY[length(body) + coalesce(length(head), 0)], payloads => ARRAY[body],
      sender => sender,
      headers => ARRAY[head], priorities => ARRAY[priority],
      delays => ARRAY[cb_checked_micros('The delay', delay)], times => ARRAY[cb_micros(due_at)],
      times_to_live => array_remove(ARRAY[life], NULL),
      retries => ARRAY['{' || max_attempts || ',NULL,NULL}'],
      deduplication_keys => cb_checked_key('The deduplication key', deduplication_key),
      unique_keys => cb_checked_key('The unique key', unique_key),
      keys => array_remove(ARRAY[key], NULL),
      waits => array_remove(ARRAY[declared.signal IS NOT NULL], false),
      signals => ARRAY[declared.signal], signal_timeouts => ARRAY[declared.signal_timeout]) added;
END $fn$;

CREATE FUNCTION cb_publish(
    topic text, payload json DEFAULT NULL, key text DEFAULT NULL,
    deduplication_key text DEFAULT NULL, headers json DEFAULT NULL,
    OUT id bigint, OUT duplicate boolean)
LANGUAGE plpgsql AS $fn$
DECLARE
  ok boolean;
BEGIN
  ok := cb_require(
      octet_length(topic) <= 255 AND topic ~ '^[^.]+(\.[^.]+)*$'
          AND topic !~ '[*#\x01-\x20\x7f-\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]',
      format('The topic %L must be up to 255 bytes of dot-separated segments, none empty and none '
             || 'with white space or a wildcard.', left(topic, 255)));
  SELECT added.holders[1], added.holders[1] <> added.ids[1] INTO id, duplicate
  FROM cb_add_messages(
      ids => '{}', topics => ARRAY[topic], keys => cb_checked_key('The key', key),
      payloads => ARRAY[cb_checked_payload(payload)], headers => ARRAY[cb_checked_headers(headers)],
      deduplication_keys => cb_checked_key('The deduplication key', deduplication_key),
      sender => cb_sender(' stream')) added;
END $fn$;

-- Answers with ACCEPTED, ALREADY_SENT, TOO_LATE, WORKFLOW_ENDED or UNKNOWN_WORKFLOW.
CREATE FUNCTION cb_signal(workflow_id bigint, name text, payload json DEFAULT NULL)
RETURNS text LANGUAGE plpgsql AS $fn$
BEGIN
  PERFORM cb_checked_payload(payload),
      cb_require(cb_is_name(name), 'The name must be printable, and have 1 to 255 bytes.');
  RETURN cb_send_signal(workflow_id, name, coalesce(payload, 'null'), cb_sender(' workflows'));
END $fn$;

CREATE VIEW cb_job_overview AS
SELECT j.id, j.queue, j.type, j.state, j.priority, j.attempts,
       coalesce(j.workflow_id, j.id) AS workflow_id,
       CASE WHEN j.key ^@ 'o' THEN substr(j.key, 2) END AS ordering_key,
       CASE WHEN j.key ^@ 'c' THEN substr(j.key, 2) END AS concurrency_key,
       m.created_at, j.due_at, j.ended_at, m.headers, m.payload, j.output,
       (SELECT error FROM cb_job_errors e WHERE job_id = j.id ORDER BY e.id DESC LIMIT 1) AS last_error
FROM (
  SELECT id, queue, type, cb_live_state(token, blocked, waits, parked, due_at) AS state, priority,
         attempts + (token IS NOT NULL)::int AS attempts, workflow_id, key, message_id, due_at,
         NULL::timestamptz AS ended_at, NULL::json AS output
  FROM cb_jobs
  UNION ALL
  SELECT id, queue, type, state::text, priority, attempts, workflow_id, key, message_id, due_at,
         ended_at, output
  FROM cb_job_results WHERE packed IS NULL
  UNION ALL
  -- Through the messages, so that a condition on the id finds its pack by an index.
  SELECT m.id, queue, type, state::text, priority, attempts, workflow_id, r.key, m.id,
         due_ats[array_position(packed, m.id)], ended_at, output
  FROM cb_job_results r JOIN cb_messages m ON m.id = ANY (r.packed) AND cb_may_pack(r.id, m.id)
  WHERE r.id < 0) j
LEFT JOIN cb_messages m ON m.id = j.message_id;

-- Exact, so it reads every live and failed job of the queues that are asked for.
CREATE VIEW cb_queue_overview AS
SELECT n.name, coalesce(q.paused, false) AS paused, q.limits[1] AS global_concurrency,
       q.limits[2] AS key_concurrency, q.limits[3] AS rate_limit,
       cb_interval(q.limits[4]) AS rate_period, live.*,
       (SELECT count(*) FROM cb_ended_types(n.name) AS t (type), LATERAL (
          SELECT FROM cb_job_results WHERE queue = n.name AND type = t.type AND state = 'FAILED') r) AS failed
FROM cb_queue_names() AS n (name)
LEFT JOIN cb_queues q ON q.name = n.name,
LATERAL (
  SELECT count(*) FILTER (WHERE state = 'WAITING') AS waiting,
         count(*) FILTER (WHERE state = 'SCHEDULED') AS scheduled,
         count(*) FILTER (WHERE state = 'READY') AS ready,
         count(*) FILTER (WHERE state = 'RUNNING') AS running,
         cb_now() - min(due_at) FILTER (WHERE state = 'READY') AS oldest_ready_age
  FROM (SELECT cb_live_state(token, blocked, waits, parked, due_at) AS state, due_at FROM cb_jobs
        WHERE queue = n.name AND (blocked OR NOT blocked)) j) live;
