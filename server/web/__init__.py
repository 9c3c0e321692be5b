"""The site: server-rendered pages, one module each, with a little plain JavaScript."""
