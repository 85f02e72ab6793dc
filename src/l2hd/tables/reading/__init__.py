"""Files and frames as people keep them, made into tables of numbers and text."""
