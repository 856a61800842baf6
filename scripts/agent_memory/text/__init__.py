"""Pure functions of text: Markdown, masking, terms and dates."""
