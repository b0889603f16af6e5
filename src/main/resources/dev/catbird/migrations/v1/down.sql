-- Removes version 1 of Catbird's schema, and everything stored in it.

-- What only some storage modes have.
DROP FUNCTION IF EXISTS cb_restart_lost_stream, cb_skip_lost_ids, cb_fresh_start;
DROP FUNCTION IF EXISTS cb_turn_parts, cb_sweep_payloads, cb_sweep_results, cb_begin_sweep,
    cb_seal_part, cb_open_next_part, cb_part_keep, cb_truncate_swept_part, cb_lock_part,
    cb_seen_by_all, cb_part_sample, cb_part_table, cb_find_messages;
DROP TABLE IF EXISTS cb_intact, cb_retentions, cb_parts;
DROP TYPE IF EXISTS cb_part_state;
DROP SEQUENCE IF EXISTS cb_open_part_number;

DROP VIEW cb_queue_overview, cb_job_overview;
DROP FUNCTION cb_signal, cb_publish, cb_enqueue, cb_sender, cb_checked_micros, cb_checked_headers,
    cb_checked_payload, cb_is_too_deep, cb_has_long_number, cb_has_broken_key, cb_plain_quotes,
    cb_checked_key, cb_is_name, cb_require;
DROP PROCEDURE cb_survey;
DROP FUNCTION cb_find_work, cb_live_state, cb_queue_names, cb_claimed, cb_priorities, cb_ended_types;

DROP TABLE cb_schedules;

DROP FUNCTION cb_send_signal, cb_signal_lock, cb_workflow_state, cb_add_waits, cb_post_news;
DROP TABLE cb_steps, cb_news, cb_workflow_cancels, cb_signals, cb_waits, cb_workflows;

DROP VIEW cb_stream_messages;
DROP PROCEDURE cb_sequence;
DROP FUNCTION cb_acknowledge, cb_give_positions, cb_indexed_through, cb_awaiting, cb_add_messages,
    cb_await_positions, cb_entry_id,
    cb_entry_position;
DROP TABLE cb_cursors, cb_message_uses, cb_stream, cb_blocks, cb_positions, cb_runs, cb_unpositioned;

DROP FUNCTION cb_open_keys, cb_park_jobs, cb_free_keys, cb_hint_keys;
DROP TABLE cb_key_holds, cb_key_hints, cb_queue_usage, cb_queues;

DROP FUNCTION cb_complete_job, cb_pack_jobs, cb_unpack, cb_result, cb_may_pack, cb_members;
DROP FUNCTION cb_cancel_job, cb_retry_jobs, cb_end_jobs, cb_add_jobs, cb_take_unique_keys, cb_wake,
    cb_latest_claim;
DROP TABLE cb_pulls, cb_timers, cb_progress;
DROP TABLE cb_cancel_requests, cb_job_types, cb_job_errors, cb_job_results, cb_jobs;
DROP TYPE cb_final_state;

DROP FUNCTION cb_next_ids, cb_keys_lock, cb_take_keys, cb_notify, cb_channel, cb_micros, cb_time,
    cb_interval, cb_now;
DROP TABLE cb_workers, cb_keys, cb_messages, cb_version;
DROP FUNCTION cb_next_id, cb_storage;
DROP FUNCTION IF EXISTS cb_open_part;
DROP SEQUENCE cb_ids;
DROP TABLE IF EXISTS cb_migration_history;
