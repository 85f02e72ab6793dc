"""`l2hd propose`: the propose pipeline, with its results copied to where the user wants them."""

from pathlib import Path
from typing import Any

from l2hd.cli import destinations
from l2hd.cli.table_command import run_on_table, table_command


@table_command("A .csv, .tsv, .xlsx or .parquet file.  [default: FILE_proposals.csv, here]")
def propose(out: Path | None, **options: Any) -> None:
    """Propose the next batch of experiments from a table of past ones.

    FILE is CSV, TSV, Excel or Parquet. A report and the inferred space file are written beside
    the proposals, and the run is kept in data/ and mlflow.db in the current folder.
    """
    default = f"{Path(options['file']).stem}_proposals.csv"
    out = destinations.destination(out, default, destinations.TABLE_SUFFIXES)
    report = out.with_suffix(".report.html")
    destinations.protect([options["file"], options["space"]], out, report)
    results = run_on_table("propose", **options)
    destinations.write_table("\nProposals", results["proposals"], out)
    destinations.write_text("Report", results["report"], report)
    if options["space"] is None:
        destinations.write_space(results["space"], out.with_suffix(".space.yml"))
