"""A scripted visitor that speaks Streamlit's own protocol, so that thirty need no thirty browsers."""

import json
import re
from contextlib import ExitStack
from pathlib import Path
from time import perf_counter, sleep
from typing import Any

import requests
from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from ubss_core.base.errors import InputError

READING_SECONDS = 10  # spent on the first screen before going on
POLL_SECONDS = 0.5  # as often as a browser asks


class Visitor:
    """Each action returns the seconds until the page is complete, and raises if it shows an error."""

    def __init__(self, address: str, query: str = "") -> None:
        self.address, self.page, self.query = address, "", query
        self._connection = ExitStack()
        stream = f"ws{address[4:]}/_stcore/stream"
        self.socket = self._connection.enter_context(
            connect(stream, max_size=None, proxy=None, ping_interval=None)
        )
        self.elements: list[tuple[str, Any]] = []
        self.arrivals: list[float] = []  # for each of them, the seconds from the last action
        self.session_id = ""

    def __enter__(self) -> "Visitor":
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def open(self, page: str) -> float:
        self.page = page
        return self.run()

    def choose(self, key: str, text: str) -> float:
        """Type into a text box, or pick from a list."""
        return self.run({"id": self.widget(key).id, "string_value": text})

    def slide(self, key: str, *positions: int) -> float:
        """Drag a select slider through these positions; the time is from the last one."""
        slider = self.widget(key)
        states = [{"id": slider.id, "string_array_value": {"data": [slider.options[i]]}} for i in positions]
        return self.in_a_row(states, 0.05)

    def set_slider(self, key: str, value: float) -> float:
        return self.run({"id": self.widget(key).id, "double_array_value": {"data": [value]}})

    def switch(self, key: str, on: bool) -> float:
        return self.run({"id": self.widget(key).id, "bool_value": on})

    def drag(self, key: str, *moves: dict[str, Any]) -> float:
        """End these drags on the floor plan, as fast as a hand can; the time is from the last one."""
        own = {"id": self.widget(key).id, "json_value": "{}"}
        trigger = _make_trigger_id(own["id"], "events")
        events = [[{"event": "moved", "value": move | {"ticket": n}}] for n, move in enumerate(moves, 1)]
        return self.in_a_row([{"id": trigger, "json_trigger_value": json.dumps(e)} for e in events], 0.4, own)

    def arrival(self, key: str) -> float:
        """The seconds from the last action until that element came."""
        wanted = self.widget(key)
        return next(
            seconds for (_, e), seconds in zip(self.elements, self.arrivals, strict=True) if e is wanted
        )

    def places_shown(self) -> list[int]:
        """The places in the queue that the progress bar gave during the last action."""
        texts = " ".join(element.text for kind, element in self.elements if kind == "progress")
        return [int(number) for number in re.findall(r"number (\d+)", texts)]

    def press(self, label: str) -> float:
        return self.run(self.click_on(label))

    def click_on(self, label: str) -> dict[str, Any]:
        """A state to send."""
        return {"id": self.widget(label).id, "trigger_value": True}

    def press_and_wait(self, label: str, busy_label: str) -> float:
        """For work that runs beside the page, which shows the button `busy_label` meanwhile."""
        began = perf_counter()
        self.press(label)
        while any(getattr(element, "label", "") == busy_label for _, element in self.elements):
            sleep(POLL_SECONDS)
            self.run()
        return perf_counter() - began

    def upload(self, key: str, path: Path) -> float:
        self._say(
            file_urls_request={"request_id": "1", "file_names": [path.name], "session_id": self.session_id}
        )
        while not (reply := self._receive()).HasField("file_urls_response"):
            pass
        [urls] = reply.file_urls_response.file_urls
        with requests.Session() as http, path.open("rb") as file:
            http.trust_env = False
            token = {
                "X-Xsrftoken": http.get(f"{self.address}/_stcore/health").cookies["_streamlit_xsrf"] or ""
            }
            http.put(self.address + urls.upload_url, files={"file": file}, headers=token).raise_for_status()
        info = {"name": path.name, "file_id": urls.file_id, "file_urls": urls}
        return self.run(
            {"id": self.widget(key).id, "file_uploader_state_value": {"uploaded_file_info": [info]}}
        )

    def widget(self, name: str) -> Any:
        """By its key or its label."""
        return next(
            e
            for _, e in self.elements
            if getattr(e, "id", "").endswith(f"-{name}") or getattr(e, "label", "") == name
        )

    def in_a_row(self, states: list[dict[str, Any]], pause: float, *others: dict[str, Any]) -> float:
        """One run for each of `states`, `pause` seconds apart. Each also gets the `others`."""
        for state in states[:-1]:
            self.send(state, *others)
            self._read(seconds=pause)
        return self.run(states[-1], *others)

    def run(self, *states: dict[str, Any]) -> float:
        """Send these widgets' states, and read the answer."""
        self.send(*states)
        self._read()
        for kind, element in self.elements:
            if kind == "exception" or (kind == "alert" and element.format == element.ERROR):
                raise (InputError if kind == "alert" else RuntimeError)(f"/{self.page}: {element}")
        return perf_counter() - self.began

    def send(self, *states: dict[str, Any]) -> None:
        rerun = {"page_name": self.page, "query_string": self.query, "widget_states": {"widgets": states}}
        self.began = perf_counter()
        self._say(rerun_script=rerun)

    def _say(self, **fields: Any) -> None:
        self.socket.send(BackMsg(**fields).SerializeToString())

    def _receive(self, seconds: float = 1800) -> ForwardMsg:
        return ForwardMsg.FromString(self.socket.recv(seconds, decode=False))

    def _read(self, seconds: float | None = None) -> None:
        """Until the run ends, or just for `seconds`."""
        started = False
        while True:
            try:
                message = self._receive(self.began + seconds - perf_counter()) if seconds else self._receive()
            except TimeoutError:
                if seconds:
                    return
                raise
            if message.HasField("new_session"):
                started, self.elements, self.session_id = True, [], message.new_session.initialize.session_id
                self.arrivals = []
            elif message.HasField("page_info_changed"):
                self.query = message.page_info_changed.query_string
            elif kind := message.delta.new_element.WhichOneof("type"):
                self.elements.append((kind, getattr(message.delta.new_element, kind)))
                self.arrivals.append(perf_counter() - self.began)
            elif started and not seconds and _is_finished(message):
                return


def _is_finished(message: ForwardMsg) -> bool:
    return message.HasField("script_finished") and message.script_finished != message.FINISHED_EARLY_FOR_RERUN
