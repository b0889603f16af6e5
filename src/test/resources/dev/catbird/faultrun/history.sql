-- Puts the journals and the database's contents in the forms that the properties ask about.
-- An item is producer * 10^10 + batch * 10^4 + index.

-- The stream as it is stored, with running totals, so that any page can be checked by subtraction.
CREATE TEMP TABLE stream AS
SELECT position, topic, item, count(*) OVER so_far AS count,
       sum(position * (item % 2147483647) % 2147483647) OVER so_far AS digest
FROM (SELECT e.position, split_part(m.topic, '.', 1) AS topic, m.payload::text::bigint AS item
      FROM (SELECT catbird.cb_entry_position(last_position, span, entry) AS position,
                   catbird.cb_entry_id(entry) AS id
            FROM (SELECT last_position, span, unnest(entries) AS entry
                  FROM catbird.cb_positions WHERE prefix = 0) p) e
      LEFT JOIN catbird.cb_messages m USING (id)) s
WINDOW so_far AS (ORDER BY position ROWS UNBOUNDED PRECEDING);

CREATE TEMP TABLE pages AS
SELECT name AS reader, a AS after, b AS through, c AS count, d AS digest
FROM journal WHERE event = 'page';

-- How often each batch's items left each trace, and how many of its items did.
CREATE TEMP TABLE tally AS
SELECT trace, batch, count(*) AS total, count(DISTINCT item) AS items
FROM (
  SELECT 'job:' || type AS trace, payload::text::bigint AS item
  FROM catbird.cb_job_overview
  WHERE state = 'COMPLETED' AND type <> 'tick' AND queue NOT LIKE 'relay:%'
  UNION ALL
  SELECT 'effect:' || name, item FROM effects WHERE name <> 'tick'
  UNION ALL
  SELECT 'stream:' || topic, item FROM stream
  UNION ALL
  SELECT event || ':' || name, a FROM journal WHERE event IN ('run', 'delivery')
) t, LATERAL (SELECT item / 10000 AS batch) b
GROUP BY batch, trace;

-- A batch that was sent on the pool has no row of its own, and is repeated until its process dies.
CREATE TEMP TABLE batches AS
SELECT s.a AS batch, s.name AS load, s.b AS size, coalesce(o.event, 'in doubt') AS outcome,
       s.a IN (SELECT batch FROM sent
               UNION ALL
               SELECT batch FROM tally WHERE trace = 'job:deduplicated') AS committed
FROM journal s
LEFT JOIN (SELECT a, event FROM journal WHERE event IN ('acknowledged', 'rolled back')) o USING (a)
WHERE s.event = 'sending';

CREATE TEMP TABLE traces AS
SELECT e.trace, b.batch, b.size, coalesce(t.items, 0) AS items, coalesce(t.total, 0) AS total
FROM batches b JOIN expected e USING (load) LEFT JOIN tally t USING (batch, trace)
WHERE b.committed;

-- A batch in doubt may have committed after its producer's next, and so has no place in an order.
CREATE TEMP TABLE in_order AS SELECT batch FROM batches WHERE outcome = 'acknowledged';

ANALYZE stream, pages, batches, in_order;
