"""Measure a script that knows nothing of the tracker. startup/sitecustomize.py starts this once torch is in.

`steps` sees where a step ends, `timer` times the steps, and `session` says what happens at each. They run
under the script's own Python, from 3.9 on, and with any torch from 2.4 on.
"""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

from perfattach import steps
from perfattach.session import Orders, Session
from perfattach.wrapping import OnImport, hide_when_the_compiler_comes

_REPORTS_ITS_OWN = re.compile(r"^\s*(import|from)\b.*\bperftrial\b|TRACKER_TRIAL", re.MULTILINE)


def start(folder: str, on_import: OnImport) -> None:
    if _REPORTS_ITS_OWN.search(steps.main_script()):
        return
    trial = json.loads(Path(os.environ["TRACKER_TRIAL"]).read_bytes())
    orders = Orders(Path(folder), trial, **json.loads(Path(folder, "orders.json").read_bytes()))
    session = Session(orders)
    hide_when_the_compiler_comes(on_import)
    steps.watch_loaders(session)
    steps.watch_cuda_graphs(session)
    if orders.step:
        steps.NamedFunction(session, orders.step, on_import)
    else:
        steps.Optimisers(session, steps.Modules(session, on_import))
