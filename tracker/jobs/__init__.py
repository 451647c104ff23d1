"""One file for each command, which orders its steps.

parts.py turns the settings into the parts that measure, and delivery.py holds the last steps of a night.
"""
