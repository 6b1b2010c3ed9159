"""Runs and creatures in the formats that other programs read."""
