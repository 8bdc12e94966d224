-- Each comparison as it stood when it was last asked for or read.
SELECT * EXCLUDE (body) FROM {stored.differences}
QUALIFY read_at = max(read_at) OVER (PARTITION BY difference_id)
