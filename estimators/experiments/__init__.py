"""The experiments of the papers, as `boundkit reproduce` runs them."""
