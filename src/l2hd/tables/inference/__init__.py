"""Works out what each column of a table is, as far as the user's space file leaves it open."""
