"""The dashboard: a page, its scripts, and the data files that they load."""
