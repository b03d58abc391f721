"""Families of continuous laws, each in its standard form: location 0 and scale 1."""
