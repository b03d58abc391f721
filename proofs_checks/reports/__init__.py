"""A ledger as a document, or as JSON."""
