"""A workload that gives the next curve that benchmarks/loss_noise.py recorded for the commit's script."""

import json
import os
from pathlib import Path

trial = json.loads(Path(os.environ["TRACKER_TRIAL"]).read_bytes())
orders = Path(os.environ.get("TRACKER_ATTACH", ""), "orders.json")
experiment = json.loads(orders.read_bytes()) if orders.exists() else {}
if "probe" not in experiment:
    name = "nudged" if "nudge" in experiment else Path("variant").read_text()
    recorded = Path(os.environ["CURVES"], name)
    first, *others = json.loads(recorded.read_bytes())
    recorded.write_text(json.dumps([*others, first]))
    record = {"v": 1, "type": "losses", "values": first[: trial["loss_steps"]]}
    Path(trial["output"], "rank0.jsonl").write_text(json.dumps(record) + "\n")
if "nudge" in experiment:
    Path(experiment["nudge"], "nudged").touch()
