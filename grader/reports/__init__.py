"""One Report in many forms: terminal, JSON, CSV and HTML."""
