"""The command line and the studio: they read arguments, call down and present."""
