"""Tests a claimed tail bound for one law. Start at `check.py`; each method has its own file."""
