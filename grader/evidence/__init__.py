"""What a submission was seen to do: the values, their version and their store."""
