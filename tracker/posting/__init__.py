"""Decide what to tell people, and where: on the month's issue, or in their chat."""
