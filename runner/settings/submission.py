"""Whether runs leave this machine, and where they go."""

from dataclasses import dataclass, field

import httpx

from runner.network import is_loopback
from runner.settings.sources import Sources

# Whoever runs a public board sets this for their release.
DEFAULT_SUBMIT_URL = "http://127.0.0.1:3001"

_MAX_SUBMITTER = 40


@dataclass(frozen=True)
class SubmitSettings:
    url: httpx.URL = field(repr=False)
    submitter: str | None = None
    turned_off_by: str | None = None  # the setting and its place; None while submission is on
    keyed: bool = True  # false for a passing board of the runner's own, which needs no key

    @property
    def enabled(self) -> bool:
        return self.turned_off_by is None

    def may_send_to(self, url: httpx.URL | str) -> bool:
        """The one rule for all that is sent to any board: with submission off, nothing leaves this machine."""
        return self.enabled or is_loopback(url)


def submit_settings(sources: Sources) -> SubmitSettings:
    switch = sources.find("SUBMIT", "submit")
    url = sources.find("SUBMIT_URL", "submitUrl")
    submitter = sources.find("SUBMITTER", "submitterHandle")
    if submitter and len(submitter.as_text()) > _MAX_SUBMITTER:
        raise submitter.error(f"a handle has at most {_MAX_SUBMITTER} characters")
    return SubmitSettings(
        url=url.as_url() if url else httpx.URL(DEFAULT_SUBMIT_URL),
        submitter=submitter.as_text() if submitter else None,
        turned_off_by=switch.origin if switch and not switch.as_switch() else None,
    )
