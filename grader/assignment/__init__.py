"""The assignment: its tasks, seeded cases, referee and diagnoses."""
