"""People's decisions: their files, whom each is about, and which of them stand."""
