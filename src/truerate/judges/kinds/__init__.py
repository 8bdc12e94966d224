"""The kinds of judge. Each is a subclass of `JudgeVersion`, and choice.py lists them."""
