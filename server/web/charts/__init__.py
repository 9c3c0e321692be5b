"""The geometry of the charts that only the site draws."""
