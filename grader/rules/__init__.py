"""The no-mutation rules: source in, violations out, by AST. Nothing here runs the code."""
