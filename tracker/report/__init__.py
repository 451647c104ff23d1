"""Records to Markdown and exports."""
