"""Sessions: what each event of a host does, the log of turns, and importing past ones."""
