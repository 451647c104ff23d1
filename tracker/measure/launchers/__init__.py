"""Where a trial's command runs: on this machine, or on a node that a scheduler hands out."""
