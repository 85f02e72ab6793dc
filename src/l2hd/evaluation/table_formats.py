"""Tables of text as Markdown and as LaTeX."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

LATEX_SYMBOLS = {
    **{symbol: rf"\{symbol}" for symbol in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "Δ": r"$\Delta$",
    "–": "--",
}


@dataclass(frozen=True)
class Entry:
    """`detail` follows `text` in Markdown, and goes under it in LaTeX."""

    text: str
    detail: str = ""
    bold: bool = False


@dataclass(frozen=True)
class Table:
    """The first row is the header."""

    title: str
    rows: Sequence[Sequence[Entry]]


def to_markdown(tables: Sequence[Table], notes: Sequence[str]) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*<>|$]|\B_|_\B|\](?=[(\[:])", r"\\\g<0>", " ".join(text.split()))

    def cell(entry: Entry) -> str:
        text = f"**{escaped(entry.text)}**" if entry.bold else escaped(entry.text)
        return f"{text} {escaped(entry.detail)}".strip()

    lines = []
    for table in tables:
        header, *body = ("| " + " | ".join(map(cell, row)) + " |" for row in table.rows)
        rule = "|---" * len(table.rows[0]) + "|"
        lines += [f"## {escaped(table.title)}", "", header, rule, *body, ""]
    return "\n".join([*lines, "## Notes", "", *(f"- {escaped(note)}" for note in notes), ""])


def to_latex(tables: Sequence[Table], notes: Sequence[str]) -> str:
    def escaped(text: str) -> str:
        return " ".join(text.split()).translate(str.maketrans(LATEX_SYMBOLS))

    def cell(entry: Entry) -> str:
        text = rf"\textbf{{{escaped(entry.text)}}}" if entry.bold else escaped(entry.text)
        if not entry.detail:
            return text
        lines = rf"{text}\\\scriptsize {escaped(entry.detail)}"
        return r"\begin{tabular}{@{}c@{}}" + lines + r"\end{tabular}"

    lines = [r"% Needs \usepackage{adjustbox,booktabs}."]
    for table in tables:
        header, *body = (" & ".join(map(cell, row)) + r" \\" for row in table.rows)
        caption = re.sub(r"^Table \d+\. ", "", table.title)
        lines += [
            r"\begin{table}[htbp]\centering",
            rf"\caption{{{escaped(caption)}}}",
            r"\begin{adjustbox}{max width=\linewidth}",
            rf"\begin{{tabular}}{{l{'c' * (len(table.rows[0]) - 1)}}}",
            *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
            *(r"\end{tabular}", r"\end{adjustbox}", r"\end{table}", ""),
        ]
    items = [rf"\item {escaped(note)}" for note in notes]
    return "\n".join([*lines, r"\begin{itemize}\small", *items, r"\end{itemize}", ""])
