"""Learning management systems. Each is one `Lms` value, in a module of its own."""
