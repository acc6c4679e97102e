"""Scenes (sources, a matrix and noise) and the settings that describe one run on a scene."""
