ablations_plan:
  type: MemoryDataset
  copy_mode: assign
  metadata: {kedro-viz: {layer: data}}

ablations_trials:
  type: MemoryDataset
  copy_mode: assign
  metadata: {kedro-viz: {layer: designs}}

ablations_overview:
  type: l2hd.datasets.JSONDataset
  filepath: data/08_reporting/ablations/overview.json
  versioned: true
  metadata: {kedro-viz: {layer: results}, l2hd: {show: true}}

ablations_markdown:
  type: l2hd.datasets.TextDataset
  filepath: data/08_reporting/ablations/tables.md
  versioned: true
  metadata: {kedro-viz: {layer: results}, l2hd: {mlflow: true, label: Markdown}}

ablations_latex:
  type: l2hd.datasets.TextDataset
  filepath: data/08_reporting/ablations/tables.tex
  versioned: true
  metadata: {kedro-viz: {layer: results}, l2hd: {mlflow: true, label: LaTeX}}

ablations_csv:
  type: l2hd.datasets.TableDataset
  filepath: data/08_reporting/ablations/tables.csv
  versioned: true
  metadata: {kedro-viz: {layer: results}, l2hd: {mlflow: true, label: CSV}}

ablations_cells:
  type: l2hd.datasets.TableDataset
  filepath: data/08_reporting/ablations/cells.csv
  versioned: true
  metadata: {kedro-viz: {layer: results}, l2hd: {mlflow: true, label: Cells}}
