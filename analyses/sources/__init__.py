"""Finding and reading what the documents and the history say, for every kind of analysis."""
