"""Advice that has been tried on a student's own code. Nothing here changes a mark."""
