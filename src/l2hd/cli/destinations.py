"""Where a command's files go. None replaces the user's table or a space file that they edited."""

import itertools
import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from l2hd.atomic import replacing
from l2hd.errors import require

if TYPE_CHECKING:
    import pandas as pd

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")


def destination(out: Path | None, default: str, suffixes: Collection[str]) -> Path:
    """`out`, or else a name that is still free: an earlier batch may hold results by now."""
    if out is None:
        return next(path for path in _numbered(Path(default)) if not os.path.lexists(path))
    require(out.suffix.lower() in suffixes, f"--out must end in {' or '.join(suffixes)}.")
    folder = next(parent for parent in out.absolute().parents if parent.exists())
    require(folder.is_dir() and os.access(folder, os.W_OK), f"Cannot write into {folder}.")
    return out


def protect(inputs: Collection[str | None], *outputs: Path) -> None:
    for source, output in itertools.product(filter(None, inputs), outputs):
        require(
            not (output.resolve().exists() and output.resolve().samefile(source)),
            f"That would overwrite the input {source}. Choose another --out.",
        )


def write_text(label: str, text: str, path: Path) -> None:
    with replacing(path) as partial:
        partial.write_text(text, "utf-8")
    click.echo(f"{label}: {path}")


def write_space(text: str, wanted: Path) -> None:
    from l2hd.tables.space_file import is_unedited

    path = next(
        path
        for path in _numbered(wanted)
        if not path.exists() or (path.is_file() and is_unedited(path.read_text("utf-8", "replace")))
    )
    if path != wanted:
        click.echo(
            f"You have edited {wanted}. It is kept, but only used if you pass it as --space."
        )
    write_text("Space file, to edit and pass as --space", text, path)


def write_table(label: str, frame: "pd.DataFrame", path: Path) -> None:
    from l2hd.tables.writing import table_bytes

    with replacing(path) as partial:
        partial.write_bytes(table_bytes(frame, path.suffix.lower()))
    click.echo(f"{label}: {path}")


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    for number in itertools.count(2):
        yield path.with_stem(f"{path.stem}_{number}")
