"""Decide what to measure again, to confirm an incident and to find its commit."""
