"""Opens a results folder of an earlier format. Nothing else reads what those formats kept."""
