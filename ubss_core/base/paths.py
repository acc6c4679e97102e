"""Where the app and its assets are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

# A wheel carries the app inside the package; a checkout has it beside the package.
APP_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
ASSETS = APP_ROOT / "assets"
