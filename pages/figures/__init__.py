"""Plotly figures, one module a page."""
