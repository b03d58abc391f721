"""Mean estimation: the results of DLSV23, their repairs and their sharper forms."""
