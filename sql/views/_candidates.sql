-- Samples that only a gate has drawn. Such traffic may be of a release that never went out.
SELECT sample_id FROM {stored.candidates} GROUP BY sample_id HAVING NOT bool_or(released)
