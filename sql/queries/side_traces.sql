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
-- Only rows that plainly hold another value are dropped here. The caller decides on the rest.
possible AS MATERIALIZED (
    SELECT sample_id, trace_id
    FROM (
        SELECT sample_id, trace_id,
            CASE WHEN $value IS NOT NULL THEN coalesce(fields ->> $flat, fields ->> $nested) END AS held
        FROM {stored.sampled_traces} SEMI JOIN chosen USING (sample_id)
    )
    WHERE held IS NULL OR contains(held, '[') OR contains(lower(held), lower($value))
        OR try_cast(held AS DOUBLE) = try_cast($value AS DOUBLE)
),
-- Past $most, a random part stands for them all. Other drawn traces come along, and stand for none.
kept AS MATERIALIZED (
    SELECT sample_id, trace_id,
        if(('0x' || left(md5(sample_id || trace_id), 8))::BIGINT * thinning < 2 ** 32, thinning, 0)
            AS stands_for
    FROM possible, (SELECT greatest(1, count(*) / $most) AS thinning FROM possible)
    WHERE stands_for > 0 OR trace_id IN (SELECT sample_trace_id FROM {stored.audit_draws})
),
sampled AS (
    SELECT sample_id, trace_id, content_hash, group_id, time, source_file, stands_for,
        if($with_fields, fields, NULL) AS fields,
        if($with_content, content, NULL) AS content,
        raw.fields IS NULL AS forgotten,
        if($system_is_judged, content_hash, coalesce(copy_key, content_hash)) AS copy
    FROM {stored.sampled_traces} AS raw JOIN kept USING (sample_id, trace_id)
)
SELECT sampled.*, population_size / (size + left_out) AS sample_weight, shown.verdict,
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
