"""Random sequences of operations on one project, and the rules that must hold after each."""
