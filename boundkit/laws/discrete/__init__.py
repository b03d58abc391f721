"""Laws made of atoms."""
