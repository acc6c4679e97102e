"""The sizes of input that ubss accepts."""

from ubss_core.base.errors import InputError

MIN_CHANNELS, MAX_CHANNELS = 2, 8
MAX_SOURCES = 8
MIN_RATE, MAX_RATE = 8_000, 96_000
MAX_MINUTES = 20
MAX_EXCERPT_SECONDS = 30
MAX_FOLDER_ENTRIES = 10_000
MAX_CASE_VALUES = 1 << 27  # in a case's images, half a gigabyte: six minutes of four stereo stems at 44.1 kHz
MAX_UPLOAD_VALUES = 1 << 28  # a gigabyte, which holds any stereo recording within the limits above
MAX_EM_ITERATIONS = 200
MAX_INITIAL_BETA = 50
MIN_WINDOW_MS, MAX_WINDOW_MS = 2, 512


def check_extent(n_samples: int, sample_rate: float | None, what: str = "The recording") -> None:
    """Refuse a rate or a length past the limits. It needs only a file's header."""
    if sample_rate is not None and not MIN_RATE <= sample_rate <= MAX_RATE:
        raise InputError(
            f"{what} has a sample rate of {sample_rate:g} Hz; the limit is {MIN_RATE} to {MAX_RATE} Hz. "
            "Resample it.",
            "sample_rate",
        )
    if n_samples == 0:
        raise InputError(f"{what} is empty: it has no samples. Use one that holds sound.")
    minutes = n_samples / (sample_rate or MAX_RATE) / 60
    if minutes > MAX_MINUTES:
        raise InputError(
            f"{what} lasts {minutes:.1f} minutes; the limit is {MAX_MINUTES} minutes. Cut it into parts."
        )


def check_length(
    seconds: float, n_channels: int, sample_rate: int, what: str, max_values: int | None = None
) -> None:
    """Also for a file that is still being decoded. `max_values` is a further limit, over all channels."""
    if seconds > 60 * MAX_MINUTES:
        raise InputError(f"{what} is too long; the limit is {MAX_MINUTES} minutes. Cut it into parts.")
    if max_values and seconds > (longest := max_values / (n_channels * sample_rate)):
        raise InputError(
            f"{what} is too long. For {n_channels}-channel sound at {sample_rate} Hz, the limit here is "
            f"{int(longest)} s. Cut it into parts."
        )


def check_memory(n_bytes: int, what: str) -> None:
    """A system may grant more memory than it has, and end the process an hour later, when it is used."""
    import psutil  # `ubss --help` needs none

    allowed = psutil.virtual_memory().total // 2  # the rest is for the input, the residual and the work
    if n_bytes > allowed:
        raise InputError(
            f"{what} would take {n_bytes / 2**30:.1f} GB; the limit is half of this computer's memory, "
            f"{allowed / 2**30:.1f} GB. Cut the recording into parts, or use fewer channels or a lower rate."
        )


def check_channels(n_channels: int, what: str = "The recording") -> None:
    if n_channels < MIN_CHANNELS:
        raise InputError(
            f"{what} is mono. Sources are told apart by their level differences between channels, so at "
            f"least {MIN_CHANNELS} channels are needed. Use a stereo recording, or give one file a channel."
        )
    if n_channels > MAX_CHANNELS:
        raise InputError(f"{what} has {n_channels} channels; the limit is {MAX_CHANNELS}. Leave some out.")


def check_source_count(n_sources: int) -> None:
    if not 1 <= n_sources <= MAX_SOURCES or n_sources != int(n_sources):
        raise InputError(
            f"{n_sources} sources were asked for; the limit is a whole number from 1 to {MAX_SOURCES}.",
            "n_sources",
        )
