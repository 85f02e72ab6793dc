"""Users' own tables: from a file of past experiments to the next batch."""
