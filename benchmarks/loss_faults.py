"""Plant faults that keep a training's speed: python benchmarks/loss_faults.py [--at-once N] [FAULT...]

Each of planted/faults.toml gets a repository, a night before the fault, and a night after it and six other
commits. The second night must name the commit, its lines, and the step and the place at which the loss parts.
It trains on a GPU if there is one.
"""

import argparse
import json
import re
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from planting import PLANTED, Planting, edited

SCRIPT = (PLANTED / "small_gpt.py").read_text()
FAULTS: dict[str, dict[str, Any]] = tomllib.loads((PLANTED / "faults.toml").read_text())
TORCHRUN = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"]


def suite(fault: dict[str, Any]) -> str:
    command = ["{python}", *(TORCHRUN if "ranks" in fault else []), "train.py"]
    keys = {"name": "gpt", "command": command, "metrics": ["loss"], "steps": 60, "counts": False}
    return json.dumps(keys | {"env": {"OMP_NUM_THREADS": "1"}})


def with_fault(fault: dict[str, Any]) -> str:
    script = edited(SCRIPT, fault["old"], fault["new"])
    return edited(script, **fault["also"]) if "also" in fault else script


def is_found(name: str) -> bool:
    fault = FAULTS[name]
    with tempfile.TemporaryDirectory() as folder:
        project = Planting(Path(folder), {"train.py": SCRIPT, "suite.yaml": suite(fault)})
        project.measure()
        faulty = {"train.py": with_fault(fault)}
        commits = [project.commit("Tidy up", faulty if number == 4 else None) for number in range(7)]
        report, progress = project.measure()
        incidents = project.incidents()
    found = incidents[0] if [each["kind"] for each in incidents] == ["regression"] else {}
    diverges, hunks = found.get("diverges") or {}, (found.get("narrowed") or {}).get("hunks", [])
    is_right = (found.get("search") or {}).get("culprits") == [commits[4]] and len(hunks) == 1
    is_right = is_right and all(diverges.get(key) == value for key, value in fault["diverges"].items())
    launches = len(re.findall(r"(?m)^(confirm|search|check|cross_check|nudge|probe) ", progress))
    told = re.findall(r"The loss of gpt changed[^*]*|It parts.*", report)
    if not is_right:
        told = [report.partition("```")[0], progress]
    print(f"{name}: {'right' if is_right else 'WRONG'}, {launches} launches", *told, sep="\n    ", flush=True)
    return is_right


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("faults", nargs="*", default=list(FAULTS))
    parser.add_argument("--at-once", type=int, default=1)
    options = parser.parse_args()
    with ThreadPoolExecutor(options.at_once) as pool:
        found = list(pool.map(is_found, options.faults))
    print(f"{sum(found)} of {len(found)} faults were found, with their commit, hunk, step and place.")
    sys.exit(not all(found))


if __name__ == "__main__":
    main()
