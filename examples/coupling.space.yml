# A space file for coupling.csv. What it leaves out is worked out from the table.
#   l2hd propose examples/coupling.csv --space examples/coupling.space.yml
target: yield
columns:
  ligand: {levels: [XPhos, SPhos, dppf]}
  temperature: {low: 60, high: 130, step: 5}
  catalyst_mol_pct: {high: 2.5}
  water: {step: 5}
constraints:
  - {sum: [dioxane, toluene], at_least: 70}
  - forbid: {base: Et3N, temperature: {above: 90}}
