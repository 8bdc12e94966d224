"""Servers, builders and data shared by the tests."""
