"""What the figures draw, computed from a scene. The app caches these; `ubss.plots` computes them afresh."""
