-- Traces whose label someone thought wrong, and that nobody has labelled since.
SELECT DISTINCT cause.trace_id
FROM {causes} AS cause
ANTI JOIN {labels} AS label
    ON label.mode = cause.mode AND label.trace_id = cause.trace_id
    AND label.label_id > cause.after_label_id AND NOT label.withdrawn
WHERE cause.mode = $mode AND cause.cause = 'wrong-label'
