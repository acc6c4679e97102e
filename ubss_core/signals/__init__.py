"""Signals as arrays: the STFT, blocks, channels and directions."""
