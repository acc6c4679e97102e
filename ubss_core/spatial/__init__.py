"""Spatial models, which say how each source reaches the channels, and the sources' images."""
