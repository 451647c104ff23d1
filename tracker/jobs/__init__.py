"""Call the stages in order."""
