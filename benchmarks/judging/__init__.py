"""How fast traces are judged, beside the peers."""
