"""What a run tells its user: a summary for the terminal, and one self-contained HTML page."""
