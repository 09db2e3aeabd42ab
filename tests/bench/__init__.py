"""Benchmarks and proofs. Run one with `python -m tests.bench.NAME`."""
