"""Prompts, model calls, reply parsing and the reply cache."""
