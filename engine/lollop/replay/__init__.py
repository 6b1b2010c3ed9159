"""Simulating one creature again, from its record or from its genome's text."""
