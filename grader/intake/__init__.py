"""From a folder or a zip to Submission values. Nothing is ever unpacked to disk."""
