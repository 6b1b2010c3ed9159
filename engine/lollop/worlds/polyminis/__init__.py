"""Sisnett's Polyminis: creatures of square cells on a grid, with a small brain."""
