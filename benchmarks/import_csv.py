"""Time and peak memory of `tracker import` on large CSV files: python benchmarks/import_csv.py"""

import hashlib
import os
import random
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path


def write_rows(path: Path, rows: int, cases: int) -> None:
    """A long table with one metric, so that every row is a result of its own."""
    noise, commits = random.Random(0), rows // cases
    with path.open("w") as file:
        file.write("date,commit,case,metric,value,unit\n")
        for number in range(commits):
            night = date(2020, 1, 1) + timedelta(days=number * min(commits, 1000) // commits)
            sha = hashlib.sha1(str(number).encode()).hexdigest()
            file.writelines(
                f"{night},{sha},case_{n},latency,{noise.uniform(1, 99):.4f},ms\n" for n in range(cases)
            )


def main() -> None:
    for cases in (1000, 10):
        for rows in (100_000, 1_000_000):
            with tempfile.TemporaryDirectory() as folder:
                write_rows(Path(folder, "rows.csv"), rows, cases)
                command = [
                    sys.executable,
                    "-m",
                    "tracker",
                    "import",
                    f"{folder}/rows.csv",
                    "--db",
                    f"{folder}/t.db",
                ]
                start = time.perf_counter()
                _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
                if status:
                    sys.exit("The import failed.")
                seconds, megabytes = time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6
                print(
                    f"{rows:,} rows, {cases:,} cases a commit: {seconds:.1f} s, {megabytes:.0f} MB",
                    flush=True,
                )


if __name__ == "__main__":
    main()
