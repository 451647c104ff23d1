"""A runner's surroundings: act, a git server that demands a password, and stand-ins for the actions."""

import base64
import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from helpers import ROOT, write
from wheels import environment, site_folders

HERE = Path(__file__).parent / "workflows"
JOB_TOKEN = "ghs_notARealToken123"
ACTION = f"team/tracker@{'1' * 40}"  # what `uses` calls the tracker, where it is on the project's own GitHub
WITH_ARTIFACTS = "https://team.ghe.com"  # Only its spelling matters; the namespace reaches no other host.


class GitServer(ThreadingHTTPServer):
    """Serves the repositories in a folder, each to the tokens that are listed for it."""

    def __init__(self, folder, tokens):
        super().__init__(("127.0.0.1", 0), GitHandler)
        self.folder, self.tokens, self.url = folder, tokens, f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class GitHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, _, query = self.path.partition("?")
        given = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if given.partition(":")[2] not in self.server.tokens[path.split("/")[1]]:
            self.wfile.write(b'HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
            return
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        answer = subprocess.run(["git", "http-backend"], env=env, input=body, capture_output=True)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer.stdout)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Runner:
    """One machine, whose home folder lasts from run to run."""

    def __init__(self, project, git_url, hub, folder=Path()):
        self.project, self.git_url, self.hub = project, git_url, hub
        self.home, self.artifacts = (folder / "home").resolve(), (folder / "artifacts").resolve()
        self.variables, self.secrets, self.env = {}, {}, {}
        self.run_id = 0
        # No index is within reach, so the workflow's environment finds the dependencies in the tests' own.
        environment(self.home / ".tracker-venv", *site_folders())
        self.programs = (folder / "programs").resolve()
        write(self.programs / "python3", f'#!/bin/sh\nexec {sys.executable} "$@"').chmod(0o755)

    def run(self, workflow, event="schedule", payload=None, labels=(), more=(), passes=True):
        """Returns the run's log."""
        self.run_id += 1
        text = (self.project.path / ".github/workflows" / workflow).read_text()
        text += (ROOT / "action.yml").read_text()
        env = {
            "HOME": self.home,
            "GITHUB_API_URL": self.hub.url,
            "GITHUB_SERVER_URL": self.git_url,
            "GITHUB_REPOSITORY": "team/models",
            "GITHUB_RUN_ID": self.run_id,
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": "1",
            "PIP_NO_COMPILE": "0",
            "PIP_NO_BUILD_ISOLATION": "0",  # pip reads these two as "do not".
            "REHEARSAL_PROJECT": f"{self.git_url}/project",
            "REHEARSAL_ARTIFACTS": self.artifacts,
        } | self.env
        command = [os.environ["TEST_ACT"], event, "--workflows", f".github/workflows/{workflow}", *more]
        command += ["--eventpath", write("event.json", json.dumps(payload or {})).resolve()]
        command += ["--container-daemon-socket=-", "--no-cache-server", "--no-skip-checkout"]
        command += ["--action-offline-mode", "--concurrent-jobs=1"]
        command += [f"--platform={label}=-self-hosted" for label in labels or ("self-hosted", "ubuntu-24.04")]
        for name, sha in set(re.findall(r"uses: actions/([\w-]+)@(\w+)", text)):
            command.append(f"--local-repository=actions/{name}@{sha}={HERE / 'actions' / name}")
        command.append(f"--local-repository={ACTION}={Path('source').resolve()}")
        secrets = {"GITHUB_TOKEN": JOB_TOKEN} | self.secrets
        for flag, values in (("env", env), ("var", self.variables), ("secret", secrets)):
            command += [f"--{flag}={name}={value}" for name, value in values.items()]
        own = {
            "PATH": os.pathsep.join([str(self.programs), str(HERE / "bin"), os.environ["PATH"]]),
            "HOME": str(self.home),
            "TRACKER_LOCK": os.environ["TRACKER_LOCK"],
            "CUDA_VISIBLE_DEVICES": "",
            "ACT_DISABLE_VERSION_CHECK": "1",
        }
        done = subprocess.run(
            command, cwd=self.project.path, env=own, capture_output=True, text=True, timeout=300
        )
        log = re.sub(r"(?m)^.*LocalRepositoryCache.*\n", "", done.stdout + done.stderr)
        assert (done.returncode == 0) == passes, log
        return log


def copy_of_the_tracker(repo):
    """The working tree, and not its last commit."""
    names = ("pyproject.toml", "README.md", "tracker", "db", "model_suites", "templates", "workflows")
    subprocess.run(["cp", "-r", *names, "action.yml", ".gitignore", repo.path], cwd=ROOT, check=True)
    repo.commit()
