"""Write, then rename: a file that exists is complete."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from l2hd.errors import L2HDError


def shortened(path: Path) -> Path:
    """`path` from the current folder, if it is inside it."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path with the same suffix, which becomes `path` if the block succeeds."""
    partial = path.with_name(f".partial-{uuid.uuid4().hex}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        partial.replace(path)
    except OSError as error:
        raise L2HDError(f"Cannot write {shortened(path)}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()
