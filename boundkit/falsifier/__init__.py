"""Tests claimed tail bounds, for one law or over a family of laws."""
