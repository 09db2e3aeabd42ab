"""Who is in the class, which rows of the gradebook are theirs, and who marks them."""
