"""Soft creatures built of voxels, after Cheney and others (2013) and Evolution Gym."""
