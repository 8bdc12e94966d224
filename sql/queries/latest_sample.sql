-- The judged sample that an audit draws from. With no $condition it is never a part of the traffic.
-- One that was just shown by the same slices comes first. Then production does: the unlabelled
-- traces stand in only when there is nothing else.
WITH judged AS (
    SELECT run_id, sample_id, min(made) AS made FROM (
        SELECT run_id, sample_id, estimated_at AS made
        FROM {stored.estimates} WHERE judge = $judge AND fingerprint = $fingerprint
        UNION ALL
        SELECT run_id, sample_id, drawn_at FROM {stored.audits}
        WHERE judge = $judge AND fingerprint = $fingerprint AND difference_id IS NULL
    )
    GROUP BY ALL
),
shown AS (
    SELECT arg_max(run_id, asked_at) AS run_id FROM {stored.slices}
    WHERE judge = $judge AND sliced_by = $sliced_by::VARCHAR[]
      AND asked_at >= (
          SELECT max(made) FROM judged JOIN {stored.samples} USING (sample_id) WHERE window_end IS NULL
      )
)
SELECT run_id, sample_id
FROM judged JOIN {stored.samples} USING (sample_id)
WHERE if($condition IS NULL, population <> 'part', population = 'part' AND condition = $condition)
ORDER BY coalesce(run_id = (FROM shown), false) DESC, population = 'production' DESC,
    coalesce(window_end, made) DESC
LIMIT 1
