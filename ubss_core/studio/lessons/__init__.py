"""The lessons. Each starts from a scene that works and changes one thing."""

from ubss_core.studio.lessons import beyond, pan_pot

LESSONS = pan_pot.LESSONS | beyond.LESSONS  # links name a lesson by its number, so new ones go last
