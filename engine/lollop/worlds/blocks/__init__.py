"""Creatures of jointed blocks with neurons, after Creature Evolver and Karl Sims, on MuJoCo."""
