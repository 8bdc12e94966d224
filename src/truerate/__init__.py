"""Measure an LLM judge against human labels, then estimate the true failure rate."""
