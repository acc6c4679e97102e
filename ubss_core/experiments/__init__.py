"""Many runs at once: the papers' experiments, and sweeps over settings. Both use runner.py."""
