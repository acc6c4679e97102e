"""Users' own separators and estimators: plain functions, files of them, and installed packages."""
