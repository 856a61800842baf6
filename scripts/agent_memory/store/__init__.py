"""The bottom layer: the only code that knows paths and file formats."""
