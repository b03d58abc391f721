"""Rigorous numerics and asymptotics: enclosures, limits, and signs near the end of a range."""
