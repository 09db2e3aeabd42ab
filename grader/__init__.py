"""The Knight's Tour autograder. Its public surface is the command line: see docs/formats.md."""

__version__ = "2.0.0"
