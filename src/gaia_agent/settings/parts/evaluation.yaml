course: {}
dataset: {}
runs: {}
