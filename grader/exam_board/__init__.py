"""One table of totals for the exam board, over several results folders."""
