"""From a file's bytes to its syntax tree, as the course's Python reads it."""
