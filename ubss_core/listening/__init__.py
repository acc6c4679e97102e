"""Listening tests: material -> stimuli -> storage -> each listener's trials -> analysis and export."""

from ubss_core.listening.anchors import lowpass_anchor

__all__ = ["lowpass_anchor"]
