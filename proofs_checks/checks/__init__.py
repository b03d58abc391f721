"""The ways to check a formula. Each returns a `Finding`."""
