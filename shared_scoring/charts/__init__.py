"""The geometry of the charts that the board and the runner both draw."""
