"""`tracker demo`: replay a real month into a folder. The figures are OneFlow's public ones of June 2022."""

from dataclasses import dataclass
from pathlib import Path

from tracker import bundled
from tracker.config.settings import Settings
from tracker.domain.progress import Progress
from tracker.errors import TrackerError
from tracker.history import History
from tracker.jobs import import_results, report, site
from tracker.readers.rows import Options
from tracker.report.comment import headline

FIGURES = bundled.SUITES / "examples" / "oneflow-2022-06.csv"
DATABASE = "demo.db"


@dataclass(frozen=True)
class Demo:
    report: str  # of the night on which the month's worst incident opened
    reports: Path
    page: Path
    database: Path


def run(folder: Path, lang: str, progress: Progress) -> Demo:
    """Build the demo in `folder`, without reading the user's own settings or results."""
    path, reports = folder / DATABASE, folder / "reports"
    if folder.exists() and not path.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise TrackerError(f"{folder}: exists, and is no earlier demo. Name a new folder.")
    settings = Settings.model_validate(
        {"db": str(path), "lang": lang, "project": "OneFlow", "branch": "master"}
    )
    import_results.import_results(settings, import_results.Request([FIGURES], (), Options()), progress)
    with History.open(settings) as history:
        nights = history.nights()
        texts = {night: report.render(history.night(night), settings) for night in nights}
        reports.mkdir(exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
        for night, text in texts.items():
            (reports / f"{night}.md").write_text(text, encoding="utf-8")
        worst_first = headline.active(history.incidents())
        page = site.write(history, folder / "site", None, progress)
    shown = worst_first[0].opened_on if worst_first else nights[-1]
    return Demo(texts[shown], reports, page, path)
