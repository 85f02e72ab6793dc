"""Benchmark tasks: a design space, offline data and an oracle."""
