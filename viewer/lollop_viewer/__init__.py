"""The 3D window and films. It knows shapes, not worlds."""
