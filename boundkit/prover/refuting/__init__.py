"""The search for a counterexample, and its certification at an exact point."""
