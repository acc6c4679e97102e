"""Real servers, reached only over loopback."""

import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from random import Random
from secrets import token_hex
from threading import Event

import pytest
from click.testing import CliRunner

from tests.listening.making import STREAMLIT_RUN, UBSS_APP, answer, built, call, free_port, serving
from ubss_core.cli import ubss
from ubss_core.listening.store import Store
from ubss_core.studio.ready_made import ready_made_test
from ubss_core.studio.sharing import Binding

WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec_WebSocket_Version": "13",
    "Sec_WebSocket_Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def with_ready_made(store):
    """A stand-in under the ready-made mark, so that asking for that test separates nothing."""
    design, stimuli = built("quality")
    store.create(design.model_copy(update={"ready_made": True}), stimuli)
    return ready_made_test(store)


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    store, port = Store(tmp_path_factory.mktemp("data")), free_port()
    code = with_ready_made(store)
    arguments = [*UBSS_APP, "--port", port, "--data-dir", store.path.parent]
    with serving(arguments, tmp_path_factory.mktemp("overridden")) as printed:
        assert "key=" not in printed
        yield port, code, store


def test_by_default_only_this_computer_is_served(private):
    port, code, _ = private
    assert call(port, "/t/ready-made", {}, Origin=f"http://127.0.0.1:{port}").json == {"code": code}
    assert call(port, "/_stcore/stream", **WEBSOCKET).status == 101
    for path in ("/", f"/t/{code}/state", "/_stcore/health"):
        assert call(port, path, Host=f"localhost:{port}").status == 200
        assert call(port, path, Host="elsewhere.invalid").status == 403
    for origin in ("http://localhost:1", "null"):
        assert call(port, "/t/ready-made", {}, Origin=origin).status == 403
    assert call(port, "/_stcore/stream", Origin="http://localhost:1", **WEBSOCKET).status == 403


def test_a_visitor_through_a_proxy_needs_the_key(private):
    assert call(private[0], "/t/ready-made", {}, X_Forwarded_For="127.0.0.1").status == 403


def test_nothing_sent_to_a_listener_names_a_stimulus(private):
    port, code, store = private
    token = token_hex(16)
    replies = [call(port, f"/t/{code}/join", {"pseudonym": "Ann", "token": token})]
    replies += [call(port, f"/t/{code}/{path}", X_Listener=token) for path in ("state", "audio/0")]
    replies += [call(port, f"/t/{code}/answer/0", answer((1,) * 5).model_dump(), X_Listener=token)]
    assert [reply.status for reply in replies] == [200] * 4
    sent = b"".join(reply.data + reply.headers.as_bytes() for reply in replies).lower()
    assert not re.search(b"noisy|smooth|anchor|reference(?! libflac)|song|etag", sent)
    assert call(port, f"/t/{code}/audio/0", X_Listener=token_hex(16)).status == 404
    assert "pseudonym" not in call(port, f"/t/{code}/state").json
    assert b"127.0.0.1" not in store.path.read_bytes()


def test_bad_requests_get_a_message_and_store_nothing(private):
    port, code, store = private
    token = token_hex(16)
    call(port, f"/t/{code}/join", {"pseudonym": "Bo", "token": token})
    good = answer((1,) * 5).model_dump()
    for path, body, status in [
        ("answer/0", b"not json", 400),
        ("answer/0", good | {"scores": [101] * 5}, 400),
        ("answer/0", good | {"scores": [float("nan")] * 5}, 400),
        ("answer/0", good | {"comment": "\ud800"}, 400),
        ("answer/0", good | {"comment": "x" * 20_000}, 413),
        (f"answer/{10**30}", good, 400),
        ("audio/99", None, 404),
        ("join", {"pseudonym": "x" * 41, "token": token_hex(16)}, 400),
        ("join", {"pseudonym": "x", "token": ""}, 400),
    ]:
        reply = call(port, f"/t/{code}/{path}", body, X_Listener=token)
        assert (reply.status, list(reply.json)) == (status, ["error"])
    assert store.listener(code, token).position == 0


@pytest.mark.parametrize(
    "start", [[*UBSS_APP, "--share", "--port"], [*STREAMLIT_RUN, "--server.address=0.0.0.0", "--server.port"]]
)
def test_a_shared_server_prints_a_key_and_asks_for_it_however_it_was_started(store, start):
    code, port = with_ready_made(store), free_port()
    with serving([*start, port], store.path.parent) as printed:
        assert "Class address:" in printed
        (link,) = re.findall(rf"http://localhost:{port}(/teacher\?key=[\w-]{{24}})", printed)
        assert call(port, f"/t/{code}/state", Host="classroom.invalid").status == 200
        assert call(port, "/t/ready-made", {}).status == 403  # even from this computer
        assert call(port, "/t/ready-made", {}, Cookie="ubss_teacher=wrong").status == 403
        assert call(port, "/teacher?key=%C3%A9").status == call(port, "/teacher").status == 403
        admitted = call(port, link).headers
        assert admitted["location"] == "/listening-test"
        assert "HttpOnly" in admitted["set-cookie"]
        assert call(port, "/t/ready-made", {}, Cookie=admitted["set-cookie"].split(";")[0]).status == 200


def test_allowed_hosts_admit_their_own_names_and_this_computer(store):
    code, port = with_ready_made(store), free_port()
    hosts = ["--server.allowedHosts=Lab.invalid", "--server.allowedHosts=*.school.invalid"]
    with serving([*STREAMLIT_RUN, *hosts, f"--server.port={port}"], store.path.parent):
        for name in ("lab.invalid", "a.school.invalid", "localhost", "127.0.0.1"):
            host = f"{name}:{port}"
            assert call(port, f"/t/{code}/state", Host=host).status == 200
            assert (
                call(port, "/_stcore/stream", Host=host, Origin=f"http://{host}", **WEBSOCKET).status == 101
            )
            assert call(port, "/t/ready-made", {}, Host=host).status == 403  # everyone needs the key
        for host in ("school.invalid", "otherschool.invalid", "a.lab.invalid"):
            assert call(port, "/", Host=host).status == 403
            assert call(port, "/_stcore/stream", Host=host, **WEBSOCKET).status == 403


def test_a_typed_code_leads_to_its_test_and_nowhere_else(private):
    for typed, location in [
        ("+AB+cd", "/t/abcd"),
        ("http://lab/t/abcd/", "/t/abcd"),
        ("..", "/listening-test"),
    ]:
        assert call(private[0], f"/t?code={typed}").headers["location"] == location


def test_addresses_follow_the_binding(monkeypatch):
    monkeypatch.setattr("ubss_core.studio.sharing.lan_addresses", lambda: ["192.0.2.7"])
    assert Binding("::", 80).class_urls() == Binding("192.0.2.7", 80).class_urls() == ["http://192.0.2.7:80"]
    assert Binding("0.0.0.0", 80).own_url() == "http://localhost:80"
    assert (Binding("::1", 80).own_url(), Binding("::1", 80).class_urls()) == ("http://[::1]:80", [])


def test_a_taken_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = CliRunner().invoke(ubss, ["app", "--no-browser", "--port", str(port)])
    assert result.exit_code == 1
    assert f"Port {port} can't be used" in result.output


def test_thirty_listeners_lose_and_double_nothing_when_the_server_is_killed(store):
    code, port = store.create(*built("quality", 6)), free_port()
    acknowledged, interrupted, midway = {}, set(), Event()
    deadline = time.monotonic() + 120

    def take(number):
        token, rng = token_hex(16), Random(number)

        def insist(path, body=None):
            while time.monotonic() < deadline:
                try:
                    reply = call(port, f"/t/{code}/{path}", body, X_Listener=token)
                except (OSError, HTTPException):
                    interrupted.add(number)
                    time.sleep(0.2)
                else:
                    assert reply.status == 200
                    return reply.json
            raise TimeoutError

        insist("join", {"pseudonym": f"script {number}", "token": token})
        order = store.listener(code, token).trials
        for position in range(7):
            assert insist("state")["position"] == position  # so no acknowledged answer has gone missing
            given = answer(tuple(rng.choices(range(101), k=5)))
            insist(f"answer/{position}", given.model_dump())
            if position:
                acknowledged[f"script {number}", order[position]] = given
            if rng.random() < 0.3:
                insist(f"answer/{position}", given.model_dump())
            if len(acknowledged) >= 60:
                midway.set()

    start = [*UBSS_APP, "--port", port]
    with ThreadPoolExecutor(30) as pool:
        with serving(start, store.path.parent):
            listeners = [pool.submit(take, number) for number in range(30)]
            assert midway.wait(60)
        assert len(acknowledged) < 180
        with serving(start, store.path.parent):
            for listener in listeners:
                listener.result()

    stored = store.responses(code)
    assert len(interrupted) > 15
    assert len(stored) == 180
    assert {(response.pseudonym, response.trial): response.answer for response in stored} == acknowledged
