"""What a student is told about why a task failed. No hint changes a mark."""
