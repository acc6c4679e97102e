"""What the Wiener separators share: the filter, a first estimate, and the network's view of a stage."""
