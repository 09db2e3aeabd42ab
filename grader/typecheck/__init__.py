"""The type check: `mypy --strict`, and the nine signatures."""
