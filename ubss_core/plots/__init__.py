"""Figures and their colours, shared by the app and the reports."""
