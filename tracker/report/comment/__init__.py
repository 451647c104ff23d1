"""The night's comment and the month's issue, as Markdown."""
