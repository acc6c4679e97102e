"""Render the parts of a MIDI score one by one, as instruments that play in time and in key."""

import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import mido
import numpy as np
from numpy.typing import NDArray

START_SECONDS = 15
SECONDS = 24
GAP_SECONDS = 3
MOST_PARTS = 6
TICKS_PER_SECOND = 960  # mido's default tempo and resolution


def render_stems(score: Path, font: Path, rate: int, reverb: bool) -> NDArray[np.float32]:
    """Return an excerpt of the busiest parts of `score`, shape (parts, SECONDS * rate)."""
    parts = _parts(score)
    if not parts:
        return np.zeros((0, SECONDS * rate), np.float32)
    # The parts play one after another, so that one run of the synthesiser renders them all.
    track, last, slot = mido.MidiTrack(), 0, SECONDS + GAP_SECONDS
    for index, events in enumerate(parts):
        silence = mido.Message("control_change", channel=events[0][1].channel, control=120)
        for time, message in [*events, (SECONDS, silence), (slot, silence)]:
            tick = round((index * slot + time) * TICKS_PER_SECOND)
            track.append(message.copy(time=tick - last))
            last = tick
    with tempfile.TemporaryDirectory() as scratch:
        midi, raw = Path(scratch, "parts.mid"), Path(scratch, "parts.raw")
        mido.MidiFile(tracks=[track]).save(midi)
        options = f"-niq -C 0 -R {reverb:d} -r {rate} -T raw -O float -F".split()
        subprocess.run(["fluidsynth", *options, raw, font, midi], check=True, capture_output=True)
        sound = np.fromfile(raw, np.float32).reshape(-1, 2).sum(axis=1)
    stems = np.stack([sound[index * slot * rate :][: SECONDS * rate] for index in range(len(parts))])
    return stems[stems.std(axis=1) > 1e-5]


def _parts(score: Path) -> list[list[tuple[float, mido.Message]]]:
    """Return the timed messages of each busy channel within the excerpt."""
    try:
        messages = mido.MidiFile(score, clip=True)
    except mido.KeySignatureError:  # a few of the scores are malformed
        return []
    events, time = [], -float(START_SECONDS)
    for message in messages:
        time += message.time
        if time >= SECONDS:
            break
        is_early_note = time < 0 and message.type.startswith("note")
        if not message.is_meta and hasattr(message, "channel") and not is_early_note:
            events.append((max(time, 0), message))
    notes = Counter(message.channel for _, message in events if message.type == "note_on")
    busy = [channel for channel, count in notes.most_common(MOST_PARTS) if count >= 12]
    return [[event for event in events if event[1].channel == channel] for channel in busy]
