-- Schedules. A tick's job is added in the transaction that advances next_at. A declared schedule
-- ticks only in runtimes that declare it. Durations are microseconds. job has the type and the
-- options of the job to enqueue.
CREATE TABLE cb_schedules (
  name           text COLLATE "C" PRIMARY KEY,
  next_at        timestamptz NOT NULL,
  paused         boolean NOT NULL DEFAULT false,
  declared       boolean NOT NULL,
  last_job       bigint,
  cron           text,
  zone           text,
  every          bigint,
  missed         text NOT NULL,
  overlap        text NOT NULL,
  job            json NOT NULL,
  headers        json,
  payload        json NOT NULL
) WITH (fillfactor = 70);
CREATE INDEX ON cb_schedules (next_at) WHERE NOT paused;
