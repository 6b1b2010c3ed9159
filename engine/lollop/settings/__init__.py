"""A run's settings: reading them from presets and files, checking them, and fitness formulas."""
