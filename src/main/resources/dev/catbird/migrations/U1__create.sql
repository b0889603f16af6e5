-- Removes version 1 of Catbird's schema, and everything stored in it.

DROP FUNCTION cb_retry_job, cb_end_jobs, cb_add_jobs, cb_next_ids, cb_take_keys, cb_wake,
    cb_channel, cb_micros, cb_time, cb_interval, cb_now;
DROP TABLE cb_workers, cb_job_types, cb_job_keys, cb_job_errors, cb_job_results, cb_jobs,
    cb_messages, cb_version;
DROP TYPE cb_final_state;
DROP SEQUENCE cb_ids;
