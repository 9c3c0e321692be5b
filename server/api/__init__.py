"""Every JSON route and download."""
