"""The rules of the benchmark. Values in, values out: no clock, environment, network or database."""
