"""What the room separators share. Bins come first here, because each bin has its own matrices."""
