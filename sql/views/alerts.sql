-- The weekly reminder to label is sent as alerts are, but nothing is wrong.
SELECT * FROM {_episodes} WHERE kind <> 'labels_due'
