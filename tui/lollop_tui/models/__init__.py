"""What the screens show: runs and experiments, kept up to date. Nothing here imports Textual."""
