"""Releases: what students have been given, the gate that every grade passes, and their files."""
