# The table of the propose and backtest pipelines, as in
# `--params table.file=runs.xlsx,table.target=yield,select.n=24`.
table:
  file: examples/coupling.csv
  target: yield   # a column's name, or its place: 3, first, last
  minimize: false
  aim: null       # a value to hit, instead of the highest or the lowest
  ignore: []      # columns that are neither searched nor learned from
  space: null     # a space file; see docs/space-file.md
  sheet: null     # of a workbook, by name or number
  decimal: null   # "." or ",", for files that leave it open
  encoding: null  # of a text file that is neither Unicode nor Windows-1252
