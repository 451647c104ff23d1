"""Read `tracker.yaml` and suites; expand a matrix into cases."""
