"""Timings and studies. Run `python -m benchmarks --help` from a checkout."""
