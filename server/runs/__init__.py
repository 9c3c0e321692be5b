"""From submitted bytes to a stored run, and from a stored run to what is published."""
