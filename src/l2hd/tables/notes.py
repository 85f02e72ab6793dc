"""What the user is told about their table, and the wording that messages share."""

import difflib
import itertools
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from l2hd.errors import L2HDError, require


@dataclass(frozen=True)
class Note:
    """A `warning` needs the user's attention; any other note only informs."""

    text: str
    warning: bool = False


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(items: Collection[object], most: int = 5) -> str:
    shown = ", ".join(shorten(str(item)) for item in itertools.islice(items, most))
    return shown + (f" and {len(items) - most:,} more" if len(items) > most else "")


def rows_named(labels: Collection[object]) -> str:
    return f"row{'' if len(labels) == 1 else 's'} {listing(labels)}"


def shorten(text: str, most: int = 40) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def typed(value: float) -> str:
    """The shortest text that reads back as this number."""
    return repr(float(value) + 0.0).removesuffix(".0")


def loosely(name: str) -> str:
    """A name without what people do not notice: letter case and extra spaces."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def find_name(wanted: str, names: Iterable[str], what: str = "column") -> str:
    names = list(names)
    if wanted in names:
        return wanted
    matches = [name for name in names if loosely(name) == loosely(wanted)]
    require(len(matches) < 2, f"'{wanted}' could mean {listing(matches)}. Type it exactly.")
    if matches:
        return matches[0]
    by_key = {loosely(name): name for name in names}
    close = [key for key in by_key if key.startswith(loosely(wanted))]
    close += difflib.get_close_matches(loosely(wanted), by_key, 1)
    guess = f" Did you mean '{by_key[close[0]]}'?" if close else ""
    raise L2HDError(f"There is no {what} '{wanted}'.{guess} The choices are: {listing(names, 30)}.")
