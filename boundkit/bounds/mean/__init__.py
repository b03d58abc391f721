"""How well n samples can estimate a mean: what the theorems of DLSV23 give for one law."""
