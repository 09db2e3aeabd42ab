"""Arguments in, one call down, exit status out. Each command is imported only when it runs."""
