"""The listening-test page, the routes that listeners use, and who may do what."""
