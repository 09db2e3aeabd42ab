"""Finds the first call that is at fault, by having the referee judge each one that was made."""
