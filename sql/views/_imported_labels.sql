-- Labels that came from a file. Those from before imports had numbers count as import 0.
SELECT
    * REPLACE (coalesce(import_id, 0) AS import_id),
    audit_id IS NOT NULL OR trace_id IN (SELECT trace_id FROM {stored.audit_draws}) AS audited
FROM {labels}
WHERE from_file OR import_id IS NOT NULL
