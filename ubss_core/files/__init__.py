"""What ubss reads and writes: audio, matrices and folders of results."""

from ubss_core.files.audio import read_audio, read_recording, read_sources, wav_bytes, write_wav
from ubss_core.files.matrix import format_matrix, parse_matrix, read_matrix
from ubss_core.files.output import new_file, new_folder

__all__ = [
    "format_matrix",
    "new_file",
    "new_folder",
    "parse_matrix",
    "read_audio",
    "read_matrix",
    "read_recording",
    "read_sources",
    "wav_bytes",
    "write_wav",
]
