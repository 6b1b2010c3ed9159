"""Settings, the generation loop, and the engine that saves as it goes."""
