"""What a run makes from the record: the tables and the pages."""
