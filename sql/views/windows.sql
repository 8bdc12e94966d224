-- One row for each monitor, judge and window. A window with no estimate has a null rate.
SELECT
    record.monitor, record.judge, record.window_start, record.window_end, record.state,
    estimate.rate, estimate.low, estimate.high, estimate.raw_rate, estimate.contradiction, estimate.basis,
    estimate.moved_kind, estimate.moved_field, estimate.undecided,
    record.* EXCLUDE (monitor, judge, window_start, window_end, state),
    run.cost,
    record.window_start + (record.window_end - record.window_start) / 2 AS dated_at
FROM {_current_windows} AS record
LEFT JOIN {estimates} AS estimate ON estimate.estimate_id = record.estimate_id
LEFT JOIN {stored.runs} AS run ON run.run_id = record.run_id
