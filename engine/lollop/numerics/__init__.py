"""Arithmetic that gives the same bits on every processor, and tools to compile and thread it."""
