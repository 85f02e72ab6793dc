ant_controller: &controller
  type: MemoryDataset
  copy_mode: assign
  metadata: {kedro-viz: {layer: model}}

dkitty_controller: *controller

# The packaged copies are in src/l2hd/tasks/robots/data.
ant_offline_set:
  type: l2hd.pipelines.robot_data.dataset.OfflineSetDataset
  filepath: data/07_model_output/robot_data/ant-builtin.npz
  versioned: true
  metadata: {kedro-viz: {layer: designs}, l2hd: {label: Ant}}

dkitty_offline_set:
  type: l2hd.pipelines.robot_data.dataset.OfflineSetDataset
  filepath: data/07_model_output/robot_data/dkitty-builtin.npz
  versioned: true
  metadata: {kedro-viz: {layer: designs}, l2hd: {label: D'Kitty}}
