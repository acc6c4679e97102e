"""Mixing-matrix estimators, one a file. See base.py for what each provides."""
