"""Speed and memory through every interface: `python -m tools.benchmark --help`."""
