"""`tracker respond`: answer the commands in comments. A night does that too."""

from tracker.config.settings import Settings
from tracker.conversation.measuring import Measurer
from tracker.conversation.nights import Poster
from tracker.conversation.responder import Responder
from tracker.domain.progress import Progress
from tracker.github.issues import Issues
from tracker.history import History
from tracker.jobs import bisect, compare


def respond(settings: Settings, issues: Issues, may_measure: bool, progress: Progress) -> int:
    """Returns how many comments were answered."""
    measurer = Measurer(
        bisect=lambda number: bisect.bisect_incident(settings, number, False, False, progress),
        compare=lambda base, head, only: compare.measure(settings, base, head, only, progress),
    )
    with History.open(settings, create=True) as history:
        return Responder(Poster(history, issues), measurer, progress).respond(may_measure)
