SELECT
    import_id,
    source,
    imported_at,
    list(DISTINCT mode ORDER BY mode) AS modes,
    list(DISTINCT reviewer ORDER BY reviewer) AS reviewers,
    count(*) AS labels,
    count(*) FILTER (withdrawn) AS withdrawn,
    count(*) FILTER (audited AND NOT withdrawn) AS audited
FROM {_imported_labels}
LEFT JOIN {stored.imports} USING (import_id)
GROUP BY ALL
ORDER BY import_id DESC
