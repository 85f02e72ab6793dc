# The datasets of the propose and backtest pipelines; {pipeline} stands for either.
_table: ${slug:${param:table.file}}/seed${param:seed}

"{pipeline}.space":
  type: l2hd.datasets.TextDataset
  filepath: data/02_intermediate/{pipeline}/${_table}/space.yml
  versioned: true
  metadata: {kedro-viz: {layer: data}, l2hd: {mlflow: true}}

"{pipeline}.study":
  type: l2hd.datasets.RecordDataset
  filepath: data/02_intermediate/{pipeline}/${_table}/study.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: data}}

"{pipeline}.offline_data":
  type: l2hd.datasets.RecordDataset
  filepath: data/02_intermediate/{pipeline}/${_table}/offline_data.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: data}}

"{pipeline}.problem":
  type: l2hd.datasets.RecordDataset
  filepath: data/03_primary/{pipeline}/${_table}/problem.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: data}}

"{pipeline}.surrogate":
  type: l2hd.datasets.RecordDataset
  filepath: data/04_feature/{pipeline}/${_table}/surrogate.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: synthetic functions}}

"{pipeline}.kernel_parameters":
  type: l2hd.datasets.RecordDataset
  filepath: data/04_feature/{pipeline}/${_table}/kernel_parameters.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: synthetic functions}}

"{pipeline}.pairs":
  type: l2hd.datasets.RecordDataset
  filepath: data/05_model_input/{pipeline}/${_table}/pairs.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: pairs}}

"{pipeline}.filtered_pairs":
  type: l2hd.datasets.RecordDataset
  filepath: data/05_model_input/{pipeline}/${_table}/filtered_pairs.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: pairs}}

"{pipeline}.bridge":
  type: l2hd.datasets.RecordDataset
  filepath: data/06_models/{pipeline}/${_table}/bridge.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: model}, l2hd: {mlflow: true}}

"{pipeline}.first_samples":
  type: l2hd.datasets.RecordDataset
  filepath: data/07_model_output/{pipeline}/${_table}/first_samples.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: designs}}

"{pipeline}.samples":
  type: l2hd.datasets.RecordDataset
  filepath: data/07_model_output/{pipeline}/${_table}/samples.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: designs}}

"{pipeline}.batch":
  type: l2hd.datasets.RecordDataset
  filepath: data/07_model_output/{pipeline}/${_table}/batch.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: designs}}

"{pipeline}.report":
  type: l2hd.datasets.TextDataset
  filepath: data/08_reporting/{pipeline}/${_table}/report.html
  versioned: true
  metadata: {kedro-viz: {layer: results}, l2hd: {mlflow: true, label: Stored report}}

"{pipeline}.summary":
  type: l2hd.datasets.TextDataset
  filepath: data/08_reporting/{pipeline}/${_table}/summary.txt
  versioned: true
  metadata: {kedro-viz: {layer: results}, l2hd: {show: true}}

propose.validation:
  type: l2hd.datasets.RecordDataset
  filepath: data/08_reporting/propose/${_table}/validation.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: results}}

propose.importance:
  type: l2hd.datasets.RecordDataset
  filepath: data/08_reporting/propose/${_table}/importance.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: results}}

propose.proposals:
  type: l2hd.datasets.RecordDataset
  filepath: data/07_model_output/propose/${_table}/proposals.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: results}}

propose.candidates:
  type: l2hd.datasets.TableDataset
  filepath: data/07_model_output/propose/${_table}/candidates.csv
  versioned: true
  metadata: {kedro-viz: {layer: results}, l2hd: {mlflow: true, label: Stored candidates}}

backtest.all_data:
  type: l2hd.datasets.RecordDataset
  filepath: data/02_intermediate/backtest/${_table}/all_data.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: data}}

backtest.hidden:
  type: l2hd.datasets.RecordDataset
  filepath: data/02_intermediate/backtest/${_table}/hidden.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: data}}

backtest.result:
  type: l2hd.datasets.RecordDataset
  filepath: data/08_reporting/backtest/${_table}/result.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: results}}

backtest.figures:
  type: l2hd.datasets.TableDataset
  filepath: data/08_reporting/backtest/${_table}/figures.csv
  versioned: true
  metadata: {kedro-viz: {layer: results}, l2hd: {mlflow: true}}
