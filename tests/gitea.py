"""A real Gitea on loopback, with everything that could reach another machine switched off."""

import contextlib
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import requests

from helpers import ROOT, wait_for

CONFIG = """
RUN_USER = {user}
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
[api]
MAX_RESPONSE_ITEMS = 5
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[mirror]
ENABLED = false
[repository]
DISABLE_MIGRATIONS = true
[actions]
ENABLED = false
[openid]
ENABLE_OPENID_SIGNIN = false
ENABLE_OPENID_SIGNUP = false
"""


@dataclass
class Gitea:
    url: str
    tokens: dict

    def call(self, verb, path, body=None, user="bot"):
        headers = {"Authorization": f"token {self.tokens[user]}"}
        answer = requests.request(verb, self.url + path, json=body, headers=headers, timeout=30)
        answer.raise_for_status()
        return answer.json() if answer.content else None


def find_program():
    return os.environ.get("TEST_GITEA") or shutil.which("gitea") or shutil.which(ROOT / ".tools/bin/gitea")


@contextlib.contextmanager
def running(program):
    with tempfile.TemporaryDirectory() as folder, socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
        free.close()
        # Gitea refuses to run as root, and nobody else may be able to enter root's folders.
        user = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        config = Path(folder, "app.ini")
        config.write_text(CONFIG.format(user=user.pw_name, folder=folder, port=port))
        command = [shutil.copy(program, folder), "-c", str(config)]
        env = {"PATH": os.environ["PATH"], "HOME": folder, "USER": user.pw_name}
        options = {"cwd": folder, "env": env}
        if os.geteuid() == 0:
            for path in (folder, config):
                os.chown(path, user.pw_uid, user.pw_gid)
            options |= {"user": user.pw_uid, "group": user.pw_gid}

        def admin(*args):
            done = subprocess.run([*command, *args], capture_output=True, text=True, **options)
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout.strip()

        admin("migrate")
        tokens = {}
        for name in ("bot", "stranger", "writer"):
            account = ["--username", name, "--email", f"{name}@example.invalid"]
            admin("admin", "user", "create", *account, "--random-password", "--must-change-password=false")
            tokens[name] = admin(
                "admin", "user", "generate-access-token", "-u", name, "--scopes", "all", "--raw"
            )
        scopes = ["--scopes", "write:issue,read:repository,read:user", "--token-name", "no-push"]
        tokens["no-push"] = admin("admin", "user", "generate-access-token", "-u", "bot", *scopes, "--raw")
        server = subprocess.Popen([*command, "web"], stdout=subprocess.DEVNULL, **options)
        try:
            wait_for(lambda: _listens(port))
            yield Gitea(f"http://127.0.0.1:{port}/api/v1", tokens)
        finally:
            server.kill()
            server.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
