"""The Create form's excerpts from uploaded files."""

from dataclasses import dataclass
from pathlib import PurePath

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from pages.listening import draft
from pages.ui import controls
from pages.ui.text import for_markdown
from pages.ui.uploader import uploader
from ubss_core.base import limits
from ubss_core.base.errors import InputError
from ubss_core.files import read_audio
from ubss_core.listening import protocol
from ubss_core.listening.material import Material, from_files, system_names
from ubss_core.scenes.uploads import Upload


@dataclass(frozen=True)
class ChosenFiles:
    """One excerpt's, not yet read."""

    reference: UploadedFile
    outputs: list[tuple[str, UploadedFile]]  # each with its system's name as typed
    others: list[UploadedFile]
    start: float
    seconds: float

    @property
    def systems(self) -> list[str]:
        return system_names([name for name, _ in self.outputs])

    def material(self) -> Material:
        return from_files(
            self._read(_stem(self.reference), self.reference),
            [self._read(name, file) for name, file in self.outputs],
            [self._read(_stem(file), file) for file in self.others],
        )

    def _read(self, name: str, file: UploadedFile) -> Upload:
        whole = Upload(file.name, *read_audio(file, max_values=limits.MAX_UPLOAD_VALUES))
        if whole.seconds <= self.start:
            raise InputError(f"{file.name} lasts only {whole.seconds:.1f} s. Start earlier.")
        return Upload(name, whole.excerpt(self.start, self.seconds), whole.sample_rate)


def excerpt_form(key: str, with_others: bool) -> ChosenFiles | None:
    """None until there is a reference and an output."""
    references = _files("Reference", f"{key}-reference", several=False)
    outputs = _files("The systems' outputs", f"{key}-systems", named=True)
    others = _files("The other sources, for the anchor", f"{key}-others") if with_others else []
    with st.container(horizontal=True):
        latest, longest = limits.MAX_MINUTES * 60.0, float(limits.MAX_EXCERPT_SECONDS)
        start = draft.field(
            st.number_input, f"{key}-start", "Start (s)", 0.0, min_value=0.0, max_value=latest, step=1.0
        )
        seconds = draft.field(
            st.number_input,
            f"{key}-seconds",
            "Length (s), at most",
            10.0,
            min_value=1.0,
            max_value=longest,
            step=1.0,
        )
    if not references or not outputs:
        return None
    return ChosenFiles(references[0][1], outputs, [file for _, file in others], start, seconds)


def _files(label: str, key: str, several: bool = True, named: bool = False) -> list[tuple[str, UploadedFile]]:
    """An uploader above the files that it has taken, each of which is returned with its name."""
    held = draft.files(key)

    def take(arrived: list[UploadedFile]) -> None:
        draft.set_files(key, (held if several else {}) | {file.file_id: file for file in arrived})

    def remove(file_id: str) -> None:
        draft.set_files(key, {other: file for other, file in draft.files(key).items() if other != file_id})

    uploader(key, label, take, accept_multiple_files=several)
    controls.problem(key)
    files = []
    for file_id, file in held.items():
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            st.markdown(f":material/audio_file: {for_markdown(file.name)}", width="stretch")
            name = _name_box(file) if named else _stem(file)
            st.button("Remove", f"remove-{file_id}", on_click=remove, args=(file_id,), type="tertiary")
        files.append((name, file))
    if named and held:
        st.caption("Give a system the same name in every excerpt. Listeners never see it.")
    return files


def _name_box(file: UploadedFile) -> str:
    return draft.field(
        st.text_input,
        f"name-{file.file_id}",
        f"System name for {for_markdown(file.name)}",
        _stem(file),
        max_chars=protocol.MAX_TITLE,
        label_visibility="collapsed",
        placeholder="System name",
        width=220,
    )


def _stem(file: UploadedFile) -> str:
    return PurePath(file.name).stem[: protocol.MAX_TITLE]
