"""What one check found."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "warning", "fault"]  # a fault stops a night, or a part of it


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    message: str  # unless all is well, it ends with the fix
