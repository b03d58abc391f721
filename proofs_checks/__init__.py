"""A rerunnable audit of papers: each claim is checked afresh on every run."""
