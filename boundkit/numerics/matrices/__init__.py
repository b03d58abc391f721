"""Matrices as users give them: read once, checked, and aligned by their labels."""
