"""Partners of a law: laws that n samples cannot tell from it, and whose means are far away."""
