"""What every layer needs: errors, limits, checks, progress, threads and paths."""
