"""Searches a family of laws for one that breaks a claim. Start at `falsify.py`."""
