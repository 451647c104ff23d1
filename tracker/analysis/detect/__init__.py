"""Find the steps in a series of numbers. Nothing here knows of incidents."""
