"""Arithmetic that gives the same bits on every processor, and the means to run it fast."""
