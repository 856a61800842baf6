"""The top layer: parse input, call an operation, print."""
