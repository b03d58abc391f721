"""A ledger as JSON, Markdown, LaTeX or HTML."""
