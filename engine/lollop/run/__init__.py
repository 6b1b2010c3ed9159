"""Creating and forking runs, and the engine process that advances a run and takes commands."""
