"""Running a whole class's code, on this machine or a cluster."""
