"""Ventrella's Walker: a head on two springy legs, after food that runs away."""
