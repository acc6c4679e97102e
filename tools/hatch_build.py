"""Puts the app inside the wheel's one package, so that it adds no top-level names."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

APP_PARTS = ("app.py", "pages", "assets", ".streamlit")


class BundleApp(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":  # an editable install uses the checkout's own files
            build_data["force_include"] |= {part: f"ubss_core/bundled/{part}" for part in APP_PARTS}
