"""The generation loop, in which a world and a selection scheme meet. It writes no file."""
