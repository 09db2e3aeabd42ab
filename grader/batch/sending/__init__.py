"""Releases, the one way out for a grade: the ledger, the gate, and what is sent."""
