"""Drawing on a grid of terminal cells. None of it knows Textual."""
