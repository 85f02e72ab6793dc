# Tables 10 and 11 of the paper. docs/method.md lists what differs from it.
encoding:
  form: logit
  merge_replicates: false
  unskew: false

kernels:
  fitted: false
  draws: 800               # 8 functions for each of 100 epochs
  centre_continuous: 1.0   # ℓ₀ and σ₀²
  centre_discrete: 6.25
  spread: 0.25             # δ
  noise: 0.01
  rows: 15000
  row_sets: 40             # random sets of that many rows; the authors draw 100

pairs:
  starts: 1024
  steps: 100               # M
  step_size_continuous: 0.001
  step_size_discrete: 0.05
  margin: 0.001

bridge:
  network: plain
  width: 1024
  hidden_layers: 3
  epochs: 100
  epoch_steps: 58          # nine tenths of 8 × 1,024 pairs
  batch_size: 128          # two batches of 64 for each Adam step
  learning_rate: 0.001
  plateau: true
  condition_dropout: 0.15  # κ

adapt:
  starts: 128
  samples: 128
  steps: 200
  eta: 0.2
  guidance: -1.5           # β
  use_oracle_maximum: true # no user knows this number, so the results flag it
  alpha: 0.8

select:
  enabled: false
