"""What a run makes from the record: the upload, the feedback, the tables and the pages."""
