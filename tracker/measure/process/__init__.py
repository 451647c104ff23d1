"""Start child processes, keep their logs, and leave none of them behind."""
