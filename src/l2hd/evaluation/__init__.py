"""Scores designs with a task's oracle, and sets the scores in context."""
