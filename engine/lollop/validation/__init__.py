"""Checks of results: that a run file is sound, and that a champion's skill is real."""
