-- The caller adds FROM. One unknown makes a total unknown; a call that got no reply adds nothing.
SELECT
    count(*) AS traces,
    count(*) FILTER (verdict = 'fail') AS flagged,
    count(no_verdict) AS no_verdict,
    coalesce(list_sort(list(DISTINCT reported_model) FILTER (reported_model IS NOT NULL)), [])
        AS reported_models,
    CASE WHEN bool_and(input_tokens IS NOT NULL OR raw IS NULL) THEN sum(input_tokens) END
        AS input_tokens,
    CASE WHEN bool_and(output_tokens IS NOT NULL OR raw IS NULL) THEN sum(output_tokens) END
        AS output_tokens,
    CASE WHEN bool_and(cost IS NOT NULL OR raw IS NULL) THEN sum(cost) END AS cost
