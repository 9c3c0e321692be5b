"""Published spot checks: working their results out again, storing them and taking them back."""
