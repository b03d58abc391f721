"""Distances between two laws."""
