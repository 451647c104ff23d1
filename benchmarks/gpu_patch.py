"""From a night's measuring to a verified patch: python benchmarks/gpu_patch.py FOLDER

A commit changes 20 hunks of an unmodified training script. One of them recomputes one of its five blocks in
the backward pass, which costs about 5%. With no GPU it trains a smaller model on the CPU.
`--only-quiet` stops after the nights before that commit, and the same command without it goes on from there.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

from tracker.config.settings import load
from tracker.history import History

SCRIPT = Path(__file__).resolve().with_name("planted") / "plain_train.py"
QUIET_NIGHTS = 5
SUITE = "name: gpt\ncommand: ['{python}', train.py]\nmetrics: [latency]\nsteps: 60\n"
SLOW = "x = checkpoint(self.blocks[0], x, use_reentrant=False)"
EDITS = {
    "import functional\n": "import functional\nfrom torch.utils.checkpoint import checkpoint\n",
    "HEAD = 64": "HEAD_WIDTH = 64",
    '"cuda" if on_gpu else "cpu"': '"cpu" if not on_gpu else "cuda"',
    "class Attention(": "class SelfAttention(",
    "nn.Linear(width, 3 * width)": "nn.Linear(width, 3 * width, bias=True)",
    "(3, -1, HEAD)": "(3, -1, HEAD_WIDTH)",
    "flatten(2))": "flatten(start_dim=2))",
    "= Attention()": "= SelfAttention()",
    "nn.Linear(4 * width, width)": "nn.Linear(self.up.out_features, width)",
    "gelu(self.up(self.norm(x)))": 'gelu(self.up(self.norm(x)), approximate="none")',
    "nn.Embedding(VOCAB, width)": "nn.Embedding(VOCAB, embedding_dim=width)",
    "nn.Linear(width, VOCAB)": "nn.Linear(width, out_features=VOCAB)",
    "x = self.blocks[0](x)": SLOW,
    "logits.float()": "logits.to(torch.float32)",
    "manual_seed(0)": "manual_seed(1337)",
    "lr=1e-4": "lr=2e-4",
    "range(100_000)": "range(200_000)",
    "torch.autocast(device, torch.bfloat16": "torch.autocast(device, dtype=torch.bfloat16",
    "logits.flatten(0, 1)": "logits.flatten(end_dim=1)",
    "step % 1000": "step % 2000",
}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only-quiet", action="store_true")
    options = parser.parse_args()
    folder = options.folder.resolve()
    repo, settings = folder / "project", folder / "tracker.yaml"

    def git(*words: str, given: str = "") -> None:
        who = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
        subprocess.run(["git", *who, *words], cwd=repo, input=given, text=True, check=True)

    def commit(subject: str, name: str, text: str) -> None:
        (repo / name).write_text(text)
        git("add", "-A")
        git("commit", "-qm", subject)

    def night(day: int) -> None:
        words = ["-m", "tracker", "nightly", "--date", f"2026-01-{day:02}"]
        subprocess.run([sys.executable, *words], cwd=folder, check=True)

    script = SCRIPT.read_text()
    if not repo.exists():
        repo.mkdir(parents=True)
        settings.write_text("{repo: project, suites: project/suite.yaml, db: tracker.db, cache: cache}")
        git("init", "-q", "-b", "main")
        commit("Train a decoder", "train.py", script)
        commit("Measure it", "suite.yaml", SUITE)
        for day in range(1, QUIET_NIGHTS + 1):
            commit("Edit the notes", "notes.txt", str(day))
            night(day)
    if options.only_quiet:
        return
    for old, new in EDITS.items():
        assert script.count(old) == 1, old
        script = script.replace(old, new)
    commit("Edit the notes", "notes.txt", "before")
    commit("Tidy the training script", "train.py", script)
    commit("Say when it has ended", "train.py", f'{script}\nprint("Done.")\n')
    started_at = time.monotonic()
    night(QUIET_NIGHTS + 1)
    print(f"The night took {time.monotonic() - started_at:.0f} s.")
    with History.open(load(settings)) as history:
        finding = next((each.finding for each in history.incidents() if each.kind == "regression"), None)
    if not (finding and finding.narrowed and finding.patch):
        sys.exit(f"There is no patch: {finding and (finding.narrowed or finding.obstacle)}")
    narrowed, patch, culprit = finding.narrowed, finding.patch, finding.culprits[0]
    print(f"The commit: {culprit.before:.4g} to {culprit.after:.4g} ms, in {len(finding.trials)} trials.")
    print(f"{len(narrowed.hunks)} of {narrowed.of_hunks} hunks have {narrowed.share:.0%} of it:")
    print(*(hunk.diff for hunk in narrowed.hunks), f"That took {narrowed.trials} trials.", sep="\n")
    print(f"The patch: {patch.before:.4g} to {patch.after:.4g} ms.")
    git("apply", "--check", given=patch.text)
    if [SLOW in hunk.diff for hunk in narrowed.hunks] != [True]:
        sys.exit("That is not the planted hunk.")


if __name__ == "__main__":
    main()
