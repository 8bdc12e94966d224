"""Audits: human labels drawn by strata from a judged sample."""
