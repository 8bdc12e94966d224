-- Every trace of these samples, with its verdict and its label, from the far end of the random queue.
-- A trace with no label of its own takes that of its exact copies. A label that is tied, waits for a
-- re-check or was changed once its verdict could be known is in doubt.
WITH chosen AS (
    SELECT unnest($sample_ids::VARCHAR[]) AS sample_id, unnest($run_ids::VARCHAR[]) AS run_id
),
label AS (
    SELECT trace_id, content_hash,
        CASE WHEN implied AND definition_hash <> $definition_hash THEN 0.5
            ELSE coalesce((if(relabelled, blind_label, label) = 'fail')::INT, 0.5)
        END::DOUBLE AS guess,
        relabelled OR guess = 0.5 AS in_doubt
    FROM {current_labels} WHERE mode = $mode
),
of_copies AS (
    SELECT content_hash, avg(guess) AS guess, bool_or(in_doubt) OR min(guess) < max(guess) AS in_doubt
    FROM label GROUP BY content_hash
),
sampled AS (
    SELECT *, count(*) OVER (PARTITION BY sample_id) AS sampled
    FROM (
        SELECT sample_id, trace_id, content_hash, group_id, time, source_file,
            if($with_fields, fields, NULL) AS fields,
            if($with_content, content, NULL) AS content,
            content IS NULL AS forgotten,
            if($system_is_judged, content_hash, coalesce(copy_key, content_hash)) AS copy
        FROM {stored.sampled_traces}
        WHERE sample_id IN (SELECT sample_id FROM chosen)
    )
)
SELECT sampled.* EXCLUDE (sampled), population_size / sampled AS weight, shown.verdict,
    shown.run_id IS NOT NULL AS judged,
    stored.run_id IS NOT NULL AS in_run,
    coalesce(label.guess, of_copies.guess) AS guess,
    coalesce(label.in_doubt, of_copies.in_doubt) AS in_doubt
FROM (SELECT *, {_queue_place} AS place FROM sampled LEFT JOIN {stored.kept_places} USING (trace_id))
    AS sampled
JOIN chosen ON chosen.sample_id = sampled.sample_id
JOIN {stored.samples} AS sample ON sample.sample_id = sampled.sample_id
LEFT JOIN (SELECT run_id, trace_id, verdict FROM {verdicts} SEMI JOIN chosen USING (run_id)) AS shown
    ON shown.run_id = chosen.run_id AND shown.trace_id = sampled.trace_id
LEFT JOIN (SELECT run_id, trace_id FROM {stored.verdicts} SEMI JOIN chosen USING (run_id)) AS stored
    ON stored.run_id = chosen.run_id AND stored.trace_id = sampled.trace_id
LEFT JOIN label ON label.trace_id = sampled.trace_id AND label.content_hash = sampled.content_hash
LEFT JOIN of_copies ON of_copies.content_hash = sampled.content_hash
ORDER BY place DESC, sampled.sample_id
