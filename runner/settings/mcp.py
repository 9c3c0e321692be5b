"""Who may call `runner mcp --http`."""

from runner.settings.sources import Sources


def mcp_token(sources: Sources) -> str | None:
    """Its name ends in TOKEN, which makes it one of the secrets that are scrubbed."""
    token = sources.find("MCP_TOKEN", None)
    return token.as_header() if token else None
