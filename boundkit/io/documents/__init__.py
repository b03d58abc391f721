"""One model of a document, in `blocks`, and a module for each format that renders it."""
