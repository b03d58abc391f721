"""Proves or refutes inequalities between elementary functions."""
