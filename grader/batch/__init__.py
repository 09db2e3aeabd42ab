"""A class, over a term of runs. `run.py` has the three steps: read, plan and commit."""
