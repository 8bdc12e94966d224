"""Help between rounds: causes, next moves, comparisons and suggestions."""
