"""Ventrella's stick creatures: trees of rigid parts whose joints follow sine waves."""
