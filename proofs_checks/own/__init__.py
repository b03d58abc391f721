"""The results that boundkit adds to the papers. Their proofs are in docs/proofs/."""

# The order of the rows.
ITEMS = (
    "Gaussian mixing",
    "Shifted mixing",
    "Sphere mixing",
    "Max form",
    "Bounded vectors",
    *(f"X{number}" for number in range(1, 7)),
    "Local radius",
    "Chernoff radius",
    "Tuned radius",
    "Geometric median",
    "Whole groups",
    "Equal groups",
    "Sharper radius",
    "Le Cam",
    "Second moment of q",
    "Optimal partner",
    "Sharp constant",
)
