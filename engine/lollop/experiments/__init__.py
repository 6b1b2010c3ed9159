"""Experiments: many runs from one short file, here or on a cluster."""
