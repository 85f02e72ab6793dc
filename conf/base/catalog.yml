# The datasets of the l2hd and baseline pipelines. Under `l2hd` in an entry's metadata, `mlflow`
# copies the file to the MLflow run, `show` prints the value at the end and `label` its path.
_run: ${slug:${param:task}}/${slug:${param:method}}/seed${param:seed}

offline_data:
  type: l2hd.datasets.RecordDataset
  filepath: data/02_intermediate/${_run}/offline_data.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: data}}

stated_maximum:
  type: l2hd.datasets.RecordDataset
  filepath: data/02_intermediate/${_run}/stated_maximum.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: data, preview: false}}

problem:
  type: l2hd.datasets.RecordDataset
  filepath: data/03_primary/${_run}/problem.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: data}}

surrogate:
  type: l2hd.datasets.RecordDataset
  filepath: data/04_feature/${_run}/surrogate.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: synthetic functions}}

kernel_parameters:
  type: l2hd.datasets.RecordDataset
  filepath: data/04_feature/${_run}/kernel_parameters.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: synthetic functions}}

pairs:
  type: l2hd.datasets.RecordDataset
  filepath: data/05_model_input/${_run}/pairs.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: pairs}}

filtered_pairs:
  type: l2hd.datasets.RecordDataset
  filepath: data/05_model_input/${_run}/filtered_pairs.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: pairs}}

bridge:
  type: l2hd.datasets.RecordDataset
  filepath: data/06_models/${_run}/bridge.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: model}, l2hd: {mlflow: true}}

first_samples:
  type: l2hd.datasets.RecordDataset
  filepath: data/07_model_output/${_run}/first_samples.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: designs}}

samples:
  type: l2hd.datasets.RecordDataset
  filepath: data/07_model_output/${_run}/samples.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: designs}}

batch:
  type: l2hd.datasets.RecordDataset
  filepath: data/07_model_output/${_run}/batch.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: designs}}

candidates:
  type: l2hd.datasets.TableDataset
  filepath: data/07_model_output/${_run}/candidates.csv
  versioned: true
  metadata: {kedro-viz: {layer: designs}, l2hd: {mlflow: true, label: Candidates}}

evaluation:
  type: l2hd.datasets.RecordDataset
  filepath: data/08_reporting/${_run}/evaluation.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: results}}

results:
  type: l2hd.datasets.JSONDataset
  filepath: data/08_reporting/${_run}/results.json
  versioned: true
  metadata: {kedro-viz: {layer: results}, l2hd: {mlflow: true, show: true}}

scores:
  type: l2hd.datasets.TableDataset
  filepath: data/08_reporting/${_run}/scores.csv
  versioned: true
  metadata: {kedro-viz: {layer: results}, l2hd: {mlflow: true, label: Scores}}

score_plot:
  type: l2hd.datasets.FigureDataset
  filepath: data/08_reporting/${_run}/score_plot.png
  versioned: true
  metadata: {kedro-viz: {layer: results}, l2hd: {mlflow: true}}

best_designs:
  type: l2hd.datasets.FigureDataset
  filepath: data/08_reporting/${_run}/best_designs.png
  versioned: true
  metadata: {kedro-viz: {layer: results}, l2hd: {mlflow: true, label: Picture}}
