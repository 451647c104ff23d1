"""Undo a culprit's hunks on the branch's tip, and see whether that wins the loss back."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from tracker.analysis import bisection
from tracker.domain.findings import Patch, Variant
from tracker.investigate import narrow, outputs
from tracker.investigate.runner import PutOff
from tracker.investigate.trials import Target, TrialLog
from tracker.measure.revisions.git import GitError

WON_BACK = 0.5  # of what the hunks cost in the culprit


def make(log: TrialLog, target: Target, others: Sequence[Target], branch: str | None) -> None:
    """Fill in `narrowed.patch`, unless the one there still holds. `others` are the incident's other cases."""
    source, narrowed = log.runner.source, log.finding.narrowed
    assert narrowed is not None
    tip, known = source.tip(branch), narrowed.patch
    if tip is None or (known and known.tip == tip):
        return
    with suppress(PutOff, GitError):
        if (drafts := source.drafts(log.finding.culprits[0].sha)) is None:
            return
        was_timed = known is not None and known.outcome in ("wins_back", "no_gain")
        if known and known.text and was_timed and drafts.patched(tip, known.text.encode(), may_merge=False):
            return
        narrow.update(log, patch=None)
        patched = drafts.patched(tip, narrowed.undo.encode())
        if patched == drafts.of(tip):  # Someone has undone them already.
            patch = Patch(tip, "no_gain")
        elif patched is None or not (text := narrow.as_stored(drafts.patch(tip, patched))):
            patch = Patch(tip, "conflicts")
        else:
            target = outputs.at_culprit(log, target)
            own, pair = narrow.log_of_drafts(log, drafts, is_counted=False), (patched, drafts.of(tip))
            culprit = log.finding.culprits[0]
            cost = abs(culprit.after - culprit.before) * (narrowed.share or 1) if target.metric else 1
            is_known = pair == (drafts.of(culprit.parent), drafts.of(culprit.sha))
            sought = replace(target, least=WON_BACK * cost)
            patch = _measure(
                own, sought, others, list(map(Variant, pair)), Patch(tip, "fails", text), is_known
            )
        narrow.update(log, patch=patch, made=())
    log.save(log.finding)


def _measure(
    log: TrialLog,
    target: Target,
    others: Sequence[Target],
    pair: Sequence[Variant],
    patch: Patch,
    is_known: bool,
) -> Patch:
    """`pair` is the patched tip and the tip. They are known if they are just the parent and the culprit."""
    patched, tip = pair
    if not all(_passes(log, each, patched) for each in (target, *others)):
        return patch
    move: bisection.Next | bool = True
    while not is_known:
        move = bisection.check(log.readings(target, pair), 1, target.least, target.is_pass_or_fail)
        if not isinstance(move, bisection.Next):
            break
        log.trial(target, pair[move.commit], move.stage)
    if not _passes(log, target, patched) or not log.has_measured(target, tip):
        return patch
    patch = replace(patch, outcome="wins_back" if move else "no_gain")
    if target.metric is None:
        return patch
    after, before = (target.worse * each for each in bisection.checked_levels(log.readings(target, pair), 1))
    return replace(patch, before=before, after=after)


def _passes(log: TrialLog, target: Target, variant: Variant) -> bool:
    if not log.readings(target, [variant]):
        log.trial(target, variant, "cross_check")
    values = [each.value for each in log.readings(target, [variant])]
    return None not in values and not (target.is_pass_or_fail and any(values))
