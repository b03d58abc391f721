"""One way to prove a goal per module. A tactic returns a proof, or None if it does not apply."""
