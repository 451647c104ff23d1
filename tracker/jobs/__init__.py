"""One file for each command, which orders its steps. delivery.py holds the last steps that several share."""
