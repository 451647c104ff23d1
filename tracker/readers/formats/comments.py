"""The tracker's own comments, by the hidden lines that carry their results."""

from collections.abc import Iterator

from tracker.domain import reasons
from tracker.domain.results import Status
from tracker.readers.dates import Dates
from tracker.readers.json_node import Node
from tracker.readers.rows import Column, Origin, Row, Source
from tracker.text import comment_data


def read(source: Source, text: str) -> Iterator[Row]:
    source.format = "the tracker's comments"
    for match in comment_data.LINE.finditer(text):
        line = text.count("\n", 0, match.start()) + 1
        try:
            run = Node(source, comment_data.unpack(match), f"line {line}")
        except ValueError as error:
            raise source.error(line, str(error)) from None
        if run.has("incidents"):
            source.incidents += [each.value for each in run["incidents"].items()]
            continue
        # Format 1 carries no incidents, so they must be worked out from its results.
        source.lacks_incidents |= match[1] == "1"
        position, dates = run["position"].value, Dates(source)
        origin = Origin(
            night=dates.night(run["night"].name(), line),
            commit=run["commit"].name(),
            testbed=run["testbed"].name(),
            branch=run["branch"].text(),
            tracked=run["tracked"].is_true(),
            subject=run["subject"].text(),
            repo_url=run["repo_url"].text(),
            project=run["project"].text(),
            position=position if isinstance(position, int) else None,
            hardware=run["hardware"].text(),
            tracker_version=run["tracker_version"].text(),
            is_tip=None if run["is_tip"].value is None else run["is_tip"].is_true(),
            ancestors=tuple(each.name() for each in run["ancestors"].items()),
            descendants=tuple(each.name() for each in run["descendants"].items()),
            environment=tuple((name, fact.text()) for name, fact in run["environment"].members()),
        )
        source.timed(origin, dates.in_utc(run["measured_at"].text(), line))
        for result in run["results"].items():
            column = Column(
                result["case"].name(),
                table=result["table"].text(),
                identity=result["identity"].text(),
                parent=result["parent"].text(),
                floors=result["floors"].floors(),
            )
            if result["status"].text() not in list(Status):
                raise result["status"].error("is not a status. Copy the comment's Markdown again, whole.")
            reason = reasons.carried(result["reason"].text(), result["reason_data"].mapping())
            yield Row(origin, column, (Status(result["status"].text()), reason))
            if digest := result["digest"].text():
                source.digests[origin, column.case] = digest
            if curves := result["curves"].curves():
                source.curves[origin, column.case] = curves
            for metric, point in result["points"].members():
                named = column._replace(metric=metric, unit=point["unit"].text())
                higher = point["better"].text() == "higher"
                yield Row(
                    origin, named._replace(better="higher" if higher else "lower"), point["value"].figure()
                )
