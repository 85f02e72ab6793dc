"""What is printed when a run ends. The verdict on the model comes first."""

import textwrap
from collections.abc import Iterable, Sequence

import pandas as pd

from l2hd.tables.backtest import Backtest
from l2hd.tables.describe import describe_columns, describe_goal, describe_rule
from l2hd.tables.notes import Note, count, shorten
from l2hd.tables.study import Study

SHOWN_ROWS = 5
SHOWN_INPUTS = 6


def proposal_summary(study: Study, notes: list[Note], proposals: pd.DataFrame) -> str:
    """The first note is the verdict on the model."""
    blocks = [_note(notes[0]), _space(study), "\n".join(map(_note, notes[1:]))]
    if len(proposals):
        searched = [name for name in proposals.columns[:-4] if proposals[name].nunique() > 1]
        shown = proposals[[*searched[:SHOWN_INPUTS], *proposals.columns[-4:]]][:SHOWN_ROWS]
        heading = f"{count(len(proposals), 'design')}, best predicted first; in brief:"
        shared = [
            f"{shorten(name, 18)} = {shorten(cell_text(proposals[name].iloc[0]), 18)}"
            for name in proposals.columns[:-4]
            if name not in searched
        ]
        common = f"\n  All have {', '.join(shared[:SHOWN_INPUTS])}." if shared else ""
        blocks.append(f"{heading}\n{_frame(shown, 18)}{common}")
    return _printable(blocks)


def backtest_summary(study: Study, result: Backtest) -> str:
    verdict, *findings = backtest_findings(study, result)
    notes, table = "\n".join(map(_note, study.notes)), _frame(backtest_table(result), 50)
    return _printable(
        [_note(verdict), _space(study), notes, table, "\n".join(map(_note, findings))]
    )


def backtest_findings(study: Study, result: Backtest) -> list[Note]:
    """The verdict, then how it was reached."""
    trial, proposed = result.ranking, result.batch.model.count
    figures = (
        f"{trial.model.hits:.0f} of its first {count(trial.model.count, 'pick')} are among the "
        f"hidden best, against {trial.random.hits:.1f} at random (p = {trial.p_value:.2g})"
    )
    verdict = "better than random choice" if result.beats_chance else "no better than chance"
    lines = [
        f"Hidden: the best {count(result.hidden_best, 'design')} ({study.spec.target} up to "
        f"{result.best_hidden:.4g}) and {result.hidden - result.hidden_best:,} others at random. "
        f"Given: {result.given:,} designs, whose best is {result.best_given:.4g}.",
        f"Of the {count(proposed, 'design')} proposed, {result.exact:,} are hidden designs with "
        "known results.",
    ]
    if result.exact < proposed:
        lines[-1] += " The others are scored as the nearest hidden design, which is a rough guide."
    return [
        Note(f"The model leads to the best rows {verdict}: {figures}.", not result.beats_chance),
        *map(Note, lines),
    ]


def backtest_table(result: Backtest) -> pd.DataFrame:
    table = result.summary().rename(columns={"count": "picks", "hits": "of the best"})
    return table.map(lambda cell: float(f"{cell:.4g}") if isinstance(cell, float) else cell)


def cell_text(cell: object) -> str:
    return "" if pd.isna(cell) else f"{cell:.12g}" if isinstance(cell, float) else str(cell)  # type: ignore[call-overload]


def _space(study: Study) -> str:
    lines = [f"Goal: {describe_goal(study.spec)}", _aligned(describe_columns(study.spec, True), 32)]
    return "\n".join(lines + [f"  Rule: {describe_rule(rule)}" for rule in study.spec.rules])


def _note(note: Note) -> str:
    return f"Warning: {note.text}" if note.warning else note.text


def _frame(frame: pd.DataFrame, widest: int) -> str:
    rows = ([cell_text(cell) for cell in row] for row in frame.itertuples(index=False))
    return _aligned([list(frame.columns), *rows], widest)


def _aligned(rows: Sequence[Sequence[str]], widest: int) -> str:
    """The last column is left as long as it is."""
    widths = [min(widest, max(map(len, column))) for column in zip(*rows, strict=True)][:-1]
    lines = (
        [*(shorten(cell, w).ljust(w) for cell, w in zip(row, widths, strict=False)), row[-1]]
        for row in rows
    )
    return textwrap.indent("\n".join("  ".join(line) for line in lines), "  ")


def _printable(blocks: Iterable[str]) -> str:
    """Control codes in a cell must not reach the terminal."""
    text = "\n\n".join(filter(None, blocks))
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)
