"""Statements as SymPy expressions: their symbols, evaluation, printing and parsing."""
