"""`l2hd backtest`: the backtest pipeline, with its report copied to where the user wants it."""

from pathlib import Path
from typing import Any

from l2hd.cli import destinations
from l2hd.cli.table_command import run_on_table, table_command


@table_command("The .html report, or a table of its figures.  [default: FILE_backtest.html, here]")
def backtest(out: Path | None, **options: Any) -> None:
    """Hide a table's best rows, and see how well the rest leads to them.

    The model's picks and the proposed batch are both set against random choice.
    """
    default = f"{Path(options['file']).stem}_backtest.html"
    out = destinations.destination(out, default, (".html", *destinations.TABLE_SUFFIXES))
    report = out if out.suffix.lower() == ".html" else out.with_suffix(".backtest.html")
    destinations.protect([options["file"], options["space"]], out, report)
    results = run_on_table("backtest", **options)
    destinations.write_text("\nReport", results["report"], report)
    if out != report:
        destinations.write_table("Figures", results["figures"], out)
