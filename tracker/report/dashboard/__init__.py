"""The dashboard: a page, its scripts, and the archive as files that they load."""
