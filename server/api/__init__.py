"""Every JSON route and download. `openapi.py` describes them."""
