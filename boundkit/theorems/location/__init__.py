"""Location estimation: the results of GLP23, and their explicit forms."""
