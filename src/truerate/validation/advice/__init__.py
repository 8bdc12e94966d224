"""Help between rounds: disagreements, next moves, comparisons and drafted rewordings."""
