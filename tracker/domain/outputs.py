"""The digest of what a case computes, by which a change in its output is seen."""

from dataclasses import dataclass

from tracker.domain.shas import short

DIGEST = "output_digest"  # its key in a result's details, and its name in place of a metric
VARYING = "varying"  # the digest of a result whose trials disagree


@dataclass(frozen=True)
class OutputChange:
    case: str
    good: str  # the last commit with the old digest
    bad: str
    is_habit: bool  # It changes at every measurement, so this change says nothing about the commits.

    @property
    def bisect_command(self) -> list[str]:
        ends = ["--good", short(self.good), "--bad", short(self.bad)]
        return ["tracker", "bisect", "--only", self.case, "--metric", DIGEST, *ends]
