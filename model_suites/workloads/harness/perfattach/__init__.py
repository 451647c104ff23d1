"""Measure a script that knows nothing of the tracker. startup/sitecustomize.py starts this once torch is in.

`steps` sees where a step ends, `timer` times the steps, `losses` keeps their losses, and `session` says what
happens at each. `probe` has a search's experiments. They run under the script's own Python, from 3.9 on, and
with any torch from 2.4 on.
"""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

from perfattach import probe, steps
from perfattach.losses import Losses
from perfattach.session import Orders, Session
from perfattach.wrapping import OnImport, hide_when_the_compiler_comes

_REPORTS_ITS_OWN = re.compile(r"^\s*(import|from)\b.*\bperftrial\b|TRACKER_TRIAL", re.MULTILINE)


def start(folder: str, on_import: OnImport, has_perftrial: bool) -> None:
    trial = json.loads(Path(os.environ["TRACKER_TRIAL"]).read_bytes())
    given = json.loads(Path(folder, "orders.json").read_bytes())
    if nudge := given.get("nudge"):
        probe.nudge(Path(nudge))
    if "follow" not in given:
        return
    orders = Orders(Path(folder), trial, **given["follow"])
    if probed := given.get("probe"):
        recorder = probe.Probe(Path(probed.pop("folder")), **probed)
        session = Session(orders, recorder)
        recorder.end_the_script = session.end_the_script
    elif has_perftrial or _REPORTS_ITS_OWN.search(steps.main_script()):
        return
    else:
        session = Session(orders, Losses(trial["loss_steps"] if orders.may_end else None))
    hide_when_the_compiler_comes(on_import)
    if probed or "loss" in orders.metrics:
        session.losses.watch()
    steps.watch_loaders(session)
    steps.watch_cuda_graphs(session)
    if orders.step:
        steps.NamedFunction(session, orders.step, on_import)
    else:
        steps.Optimisers(session, steps.Modules(session, on_import))
