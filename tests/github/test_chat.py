"""Chat messages, through the real apprise. Every request is turned to a server on loopback."""

import json
import sys
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests

from helpers import exported, light_suite, store_night, tracker
from tracker.config.settings import load
from tracker.conversation import chat
from tracker.domain.progress import Progress
from tracker.history import History
from tracker.report import incident_text
from tracker.store import conversation

SECRET = "notARealSecret0123456789"
ADDRESSES = {
    "discord": f"discord://1234567890/{SECRET}",
    "dingtalk": f"dingtalk://{SECRET}",
    "weixin": f"wecombot://{SECRET}",
    "feishu": f"feishu://{SECRET}",
    "lark": f"lark://{SECRET}",
}


class Service(BaseHTTPRequestHandler):
    """Discord refuses with a status. The others answer 200 and give a code."""

    def do_POST(self):
        name = next(each for each in ADDRESSES if each in self.path.split("/")[1])
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = sent["text"]["content"] if "text" in sent else sent["content"]
        text = text["text"] if isinstance(text, dict) else text
        too_long = {"discord": len(text) > 2000, "weixin": len(text.encode()) > 2048}.get(name)
        is_refused = too_long or name in self.server.refusing
        if not is_refused:
            self.server.received[name].append(text)
        self.send_response(400 if is_refused and name == "discord" else 200)
        self.end_headers()
        field = "code" if name in ("feishu", "lark") else "errcode"
        self.wfile.write(json.dumps({field: 310000 if is_refused else 0}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def services(monkeypatch):
    send = requests.adapters.HTTPAdapter.send

    def to_loopback(adapter, request, **_):
        request.url = f"http://127.0.0.1:{server.server_port}/{urlsplit(request.url).hostname}"
        return send(adapter, request, timeout=10)

    with HTTPServer(("127.0.0.1", 0), Service) as server:
        server.received, server.refusing = defaultdict(list), set()
        monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", to_loopback)
        monkeypatch.setattr("apprise.URLBase.throttle", lambda *_, **__: None)
        monkeypatch.setenv("TRACKER_NOTIFY", " ".join(ADDRESSES.values()))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def incidents():
    """A regression and a failure are open on the seventh."""
    for day in range(1, 8):
        store(day)


def store(day):
    results = {"net": 15.0, "other": ("failed", "it broke")} if day > 5 else {"net": 10.0, "other": 5.0}
    store_night(f"2026-03-{day:02}", f"{day:02}" * 20, results)


def announce():
    notes, progress = [], Progress()
    progress.note = notes.append
    with History.open(load()) as history:
        chat.announce(chat.connect(), history, history.night(history.nights()[-1]), progress)
    return " ".join(notes)


def counts(services):
    return {name: len(services.received[name]) for name in ADDRESSES}


@pytest.mark.parametrize("name", ADDRESSES)
def test_a_chat_that_refuses_gets_each_incident_later_and_no_other_gets_one_twice(services, incidents, name):
    services.refusing.add(name)
    said = announce()
    assert f"address {list(ADDRESSES).index(name) + 1}" in said and SECRET not in said
    assert counts(services) == dict.fromkeys(ADDRESSES, 2) | {name: 0}
    services.refusing.clear()
    for day in range(8, 14):
        store(day)
    assert announce() == announce() == ""
    assert counts(services) == dict.fromkeys(ADDRESSES, 2)
    assert SECRET.encode() not in Path(load().db).read_bytes()


def test_a_long_message_is_cut_to_what_each_service_takes(services, incidents, monkeypatch):
    monkeypatch.setattr(incident_text, "for_chat", lambda *_: "变慢了。" * 900)
    assert announce() == "" and counts(services) == dict.fromkeys(ADDRESSES, 2)


def test_what_was_sent_to_every_chat_is_not_sent_again(services, incidents):
    with History.open(load()) as history, history.database.write() as connection:
        conversation.put_chat_message(connection, 1, conversation.EVERY_CHAT, is_sent=True)
    announce()
    assert all(len(texts) == 1 and "Incident 2" in texts[0] for texts in services.received.values())
    assert counts(services) == dict.fromkeys(ADDRESSES, 1)


def test_a_mended_address_gets_what_the_misspelt_one_missed(services, incidents, monkeypatch):
    monkeypatch.setenv("TRACKER_NOTIFY", f"dicsord://{SECRET} {ADDRESSES['feishu']} {ADDRESSES['feishu']}")
    assert "address 1 is not one that apprise knows" in announce()
    store(20)
    monkeypatch.setenv("TRACKER_NOTIFY", f"{ADDRESSES['feishu']} {ADDRESSES['discord']}")
    announce()
    assert (counts(services)["feishu"], counts(services)["discord"]) == (2, 2)


@pytest.mark.parametrize("address", [f"nowhere://{SECRET}", f"json://[{SECRET}", SECRET, "no apprise"])
def test_a_bad_address_costs_no_night_and_doctor_names_it(address, monkeypatch):
    if address == "no apprise":
        monkeypatch.setitem(sys.modules, "apprise", None)
    else:
        monkeypatch.setenv("TRACKER_NOTIFY", address)
    light_suite()
    night = tracker("nightly", "--suite", "suite.yaml")
    assert {row["status"] for row in exported()} == {"ok"}
    for said in (night.err, tracker("doctor", "--suite", "suite.yaml", code=1).out):
        assert "TRACKER_NOTIFY: address 1" in said and SECRET not in said
