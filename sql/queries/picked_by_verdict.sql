-- Content that was labelled as a suspect, or whose verdict was shown before any blind label.
WITH label AS (
    SELECT content_hash, picked, verdict_seen FROM {labels} WHERE mode = $mode AND NOT withdrawn
)
SELECT content_hash FROM label WHERE picked = 'suspect'
UNION
SELECT content_hash FROM {stored.sightings}
WHERE mode = $mode AND content_hash NOT IN (SELECT content_hash FROM label WHERE NOT verdict_seen)
ORDER BY content_hash
