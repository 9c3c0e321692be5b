"""Playing many games for `runner bench` and `runner live`."""
