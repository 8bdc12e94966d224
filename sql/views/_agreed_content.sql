-- Content whose labelled copies all have one label, and the verdict that would match it.
SELECT mode, content_hash, min(label) AS verdict
FROM {current_labels}
GROUP BY mode, content_hash
HAVING min(label) = max(label) AND count(label) = count(*)
