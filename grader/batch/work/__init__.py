"""What each student handed in, which of it is marked, and how late it was."""
