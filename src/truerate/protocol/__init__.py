"""The rules: labels, splits, judge versions, rounds, final tests and estimates."""
