"""A whole class: the results folder, the executors, overrides and the gradebook."""
