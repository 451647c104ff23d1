"""What can be made to trip `tracker check`."""

from typing import Literal

Trigger = Literal[
    "regression",
    "suspected",
    "new_failure",
    "failure",
    "missing",
    "no_results",
    "no_baseline",
    "derived",
    "output",
]
