"""The to-do list: what raises each item, and what settles it."""
