"""Pure functions of counts."""
