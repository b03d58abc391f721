"""Draws results that it is given, and computes nothing. Needs the extra `plot`."""
