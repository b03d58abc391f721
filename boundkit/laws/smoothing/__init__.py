"""A law convolved with Gaussian noise: its density, score and Fisher information."""
