"""The reusable widgets and dialogs that screens are made of."""
