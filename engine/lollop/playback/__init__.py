"""What the window and the terminal show, and how it gets to them. Nothing here draws."""
