"""`python -m l2hd` is the `l2hd` command."""

from l2hd.cli import main

if __name__ == "__main__":
    main(prog_name="l2hd")
