"""Behaviour descriptors and gait labels, for any world whose creatures have moving parts."""
