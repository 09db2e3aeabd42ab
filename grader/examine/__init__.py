"""From the bytes of a submission to Evidence: runner, referee, rules and types together."""
