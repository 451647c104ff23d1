"""Pure functions: samples to points, points to changes, changes to incidents."""
