"""Experiments on the search tree."""
