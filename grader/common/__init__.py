"""Small tools that every other part may use. None of them knows the assignment."""
