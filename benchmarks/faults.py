"""Random kills, and posts under random faults: python benchmarks/faults.py [KILLS [POSTS]]

It runs two of the tests with more rounds than CI gives them.
"""

import os
import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    kills, posts = [*sys.argv[1:3], *["200", "1000"][len(sys.argv) - 1 :]]
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-rP",
        "-n2",
        str(Path(__file__).parents[1] / "tests/jobs/test_chaos.py"),
    ]
    sys.exit(subprocess.run(command, env=os.environ | {"TEST_KILLS": kills, "TEST_POSTS": posts}).returncode)
