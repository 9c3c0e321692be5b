"""Taking secrets out of whatever is sent, logged or journalled. Providers echo them in errors and replies."""

from runner.privacy.scrubbing import Scrubber, scrubber
from shared_scoring.text.secrets import HIDDEN

__all__ = ["HIDDEN", "Scrubber", "scrubber"]
