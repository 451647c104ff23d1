"""The tracker's own comments, by the hidden lines that carry their results."""

from collections.abc import Iterator

from tracker import payload
from tracker.domain.results import Status
from tracker.readers.dates import Dates
from tracker.readers.jsontree import Node
from tracker.readers.rows import Column, Origin, Row, Source


def read(source: Source, text: str) -> Iterator[Row]:
    source.format = "the tracker's comments"
    for match in payload.LINE.finditer(text):
        line = text.count("\n", 0, match.start()) + 1
        try:
            run = Node(source, payload.unpack(match), f"line {line}")
        except ValueError as error:
            raise source.error(line, str(error)) from None
        position = run["position"].value
        origin = Origin(
            night=Dates(source).night(run["night"].name(), line),
            commit=run["commit"].name(),
            testbed=run["testbed"].name(),
            branch=run["branch"].text(),
            tracked=run["tracked"].is_true(),
            subject=run["subject"].text(),
            repo_url=run["repo_url"].text(),
            project=run["project"].text(),
            position=position if isinstance(position, int) else None,
        )
        for result in run["results"].items():
            column = Column(result["case"].name(), table=result["table"].text())
            if result["status"].text() not in list(Status):
                raise result["status"].error("is not a status. Copy the comment's Markdown again, whole.")
            yield Row(origin, column, (Status(result["status"].text()), result["reason"].text()))
            for metric, point in result["points"].members():
                named = column._replace(metric=metric, unit=point["unit"].text())
                higher = point["better"].text() == "higher"
                yield Row(
                    origin, named._replace(better="higher" if higher else "lower"), point["value"].figure()
                )
