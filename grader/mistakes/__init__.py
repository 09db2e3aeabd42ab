"""The mistakes that the grader can name: the key of each, and its words."""
