"""A seeded study of how often each of truerate's ranges holds the truth. See docs/statistics.md."""
