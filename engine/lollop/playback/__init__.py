"""Playback: choosing creatures to show, fetching them, and seeking. Nothing here draws."""
