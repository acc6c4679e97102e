"""The pages of the app: controls, one call into the core, figures."""
