"""One result per file. Each module-level `Theorem` appears in `boundkit show`."""
