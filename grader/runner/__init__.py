"""Calls untrusted functions in a confined child process. Knows nothing of chess."""
