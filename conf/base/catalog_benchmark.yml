# Finished cells, under data/cells in the project's folder. The ablations share them.
cell_store:
  type: l2hd.pipelines.benchmark.store.CellStoreDataset
  path: .
  metadata: {kedro-viz: {layer: data}}

benchmark_plan:
  type: MemoryDataset
  copy_mode: assign
  metadata: {kedro-viz: {layer: data}}

benchmark_trials:
  type: MemoryDataset
  copy_mode: assign
  metadata: {kedro-viz: {layer: designs}}

benchmark_overview:
  type: l2hd.datasets.JSONDataset
  filepath: data/08_reporting/benchmark/overview.json
  versioned: true
  metadata: {kedro-viz: {layer: results}, l2hd: {show: true}}

benchmark_markdown:
  type: l2hd.datasets.TextDataset
  filepath: data/08_reporting/benchmark/tables.md
  versioned: true
  metadata: {kedro-viz: {layer: results}, l2hd: {mlflow: true, label: Markdown}}

benchmark_latex:
  type: l2hd.datasets.TextDataset
  filepath: data/08_reporting/benchmark/tables.tex
  versioned: true
  metadata: {kedro-viz: {layer: results}, l2hd: {mlflow: true, label: LaTeX}}

benchmark_csv:
  type: l2hd.datasets.TableDataset
  filepath: data/08_reporting/benchmark/tables.csv
  versioned: true
  metadata: {kedro-viz: {layer: results}, l2hd: {mlflow: true, label: CSV}}

benchmark_cells:
  type: l2hd.datasets.TableDataset
  filepath: data/08_reporting/benchmark/cells.csv
  versioned: true
  metadata: {kedro-viz: {layer: results}, l2hd: {mlflow: true, label: Cells}}

benchmark_figure:
  type: l2hd.datasets.FigureDataset
  filepath: data/08_reporting/benchmark/distributions.png
  versioned: true
  metadata: {kedro-viz: {layer: results}, l2hd: {mlflow: true, label: Figure}}
