"""Where each long case stands: a folder beside the database, with a record and the workload's own files."""

import json
import shutil
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple

from tracker.domain import reasons
from tracker.domain.reasons import Reason
from tracker.errors import TrackerError

RECORD = "record.json"


@dataclass(frozen=True)
class Training:
    case: str
    identity: str
    suites: list[str]  # its own, as the command named it
    sha: str
    started_on: str  # a date
    spent_s: float = 0
    disturbed: Reason = reasons.NONE  # why, if any launch so far was
    is_finished: bool = False


@dataclass(frozen=True)
class Checkpoint:
    folder: Path

    @property
    def work(self) -> Path:
        return self.folder / "work"

    @property
    def compile_cache(self) -> Path:
        return self.folder / "compiled"

    def read(self) -> Training | None:
        path = self.folder / RECORD
        try:
            record = json.loads(path.read_bytes())
            disturbed = record.pop("disturbed", "")
            # The release with database 0003 wrote the reason in English.
            reason = reasons.read(disturbed) if isinstance(disturbed, str) else reasons.from_json(disturbed)
            return Training(**record, disturbed=reason)
        except FileNotFoundError:
            return None
        except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
            raise TrackerError(f"{path}: cannot be read: {error}. Delete its folder to start anew.") from None

    def write(self, training: Training) -> None:
        self.work.mkdir(parents=True, exist_ok=True)
        partial = self.folder / f"{RECORD}.partial"
        partial.write_text(json.dumps(asdict(training) | {"disturbed": reasons.as_json(training.disturbed)}))
        partial.replace(self.folder / RECORD)

    def start(self, training: Training) -> None:
        self._clear()
        self.write(training)

    def finish(self, training: Training) -> None:
        """The record stays, to say when the case last started."""
        self.write(replace(training, is_finished=True))
        self._clear()

    def _clear(self) -> None:
        for folder in (self.work, self.compile_cache):
            shutil.rmtree(folder, ignore_errors=True)


class Unfinished(NamedTuple):
    checkpoint: Checkpoint
    training: Training


def unfinished(root: Path) -> list[Unfinished]:
    """The oldest first."""
    checkpoints = [Checkpoint(path.parent) for path in sorted(root.glob(f"*/{RECORD}"))]
    found = [
        Unfinished(each, training)
        for each in checkpoints
        if (training := each.read()) and not training.is_finished
    ]
    return sorted(found, key=lambda each: each.training.started_on)
