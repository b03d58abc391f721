"""The search for proofs about sums, integrals and the other operators."""
