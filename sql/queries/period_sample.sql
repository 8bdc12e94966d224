-- A random sample of several windows' traffic: from each window's sample, a number of traces in
-- proportion to its traffic. Logs often use an id again in another window.
SELECT * EXCLUDE (sample_id, wanted) REPLACE (
    if(count(*) OVER (PARTITION BY trace_id) > 1, trace_id || '~' || sample_id[:8], trace_id)
        AS trace_id
)
FROM (
    SELECT * FROM {stored.sampled_traces}
    JOIN (SELECT unnest($sample_ids::VARCHAR[]) AS sample_id, unnest($counts::BIGINT[]) AS wanted)
        USING (sample_id)
    QUALIFY row_number() OVER (
        PARTITION BY sample_id ORDER BY md5($seed || sample_id || trace_id)
    ) <= wanted
)
