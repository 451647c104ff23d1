"""A database that is kept in a git remote. docs/sync.md describes how."""
