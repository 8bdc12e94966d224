"""Traces and labels in and out of a project: import, sheets and forgetting."""
