"""The dashboard's screens, and the actions that they share."""
