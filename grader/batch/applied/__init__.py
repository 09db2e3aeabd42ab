"""Whom each decision reaches, what it was made on, and what it does to them."""
