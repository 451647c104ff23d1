"""Replay a real month into a folder. The figures are from OneFlow's public reports of June 2022."""

from dataclasses import dataclass
from pathlib import Path

from tracker import bundled
from tracker.config.settings import Settings
from tracker.errors import TrackerError
from tracker.jobs import analysing, importing, reporting, site
from tracker.jobs.progress import Progress
from tracker.readers.rows import Options
from tracker.report import verdict
from tracker.store import reading
from tracker.store.database import Database

FIGURES = bundled.SUITES / "examples" / "oneflow-2022-06.csv"
DATABASE = "demo.db"


@dataclass(frozen=True)
class Demo:
    report: str  # of the night on which the month's worst incident opened
    reports: Path
    page: Path
    database: Path


def run(folder: Path, lang: str, progress: Progress) -> Demo:
    """The user's own settings and results play no part."""
    path, reports = folder / DATABASE, folder / "reports"
    if folder.exists() and not path.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise TrackerError(f"{folder}: exists, and is no earlier demo. Name a new folder.")
    settings = Settings.model_validate(
        {"db": str(path), "lang": lang, "project": "OneFlow", "branch": "master"}
    )
    importing.import_results(settings, importing.Request([FIGURES], (), Options()), progress)
    with Database.open(settings.db) as database:
        with database.read() as connection:
            nights = reading.nights(connection)
        texts = {n: reporting.render(reporting.load_day(database, settings, n, ""), settings) for n in nights}
        reports.mkdir(exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
        for night, text in texts.items():
            (reports / f"{night}.md").write_text(text, encoding="utf-8")
        worst = verdict.active(analysing.incidents_on(database, settings, nights[-1]))[:1]
        page = site.write(database, settings, folder / "site", None, progress)
    return Demo(texts[worst[0].opened_on if worst else nights[-1]], reports, page, path)
