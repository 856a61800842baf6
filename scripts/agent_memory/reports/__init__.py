"""What is derived for people and programs: summaries, tags, the link graph, exports and the viewer."""
