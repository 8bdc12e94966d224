-- One row for each episode.
SELECT turn.* EXCLUDE (starts), delivery.sent_at AS webhook_sent_at
FROM (
    SELECT
        *, lead(raised_at) OVER (PARTITION BY kind, monitor, judge ORDER BY raised_at) AS ended_at
    FROM {stored.alert_turns}
) AS turn
LEFT JOIN {stored.deliveries} AS delivery
    ON delivery.alert_id = turn.alert_id AND delivery.channel = 'webhook'
WHERE turn.starts
