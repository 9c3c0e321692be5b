"""Why a game went as it did: each play beside the best that its hand allowed, and what was left unused.

It is a diagnosis, and never enters a rank. `docs/reference/review.md` gives the method.
"""

from shared_scoring.review.game import review
from shared_scoring.review.results import REVIEW_VERSION, NotReviewed, PlayReview, Review, ReviewSummary

__all__ = ["REVIEW_VERSION", "NotReviewed", "PlayReview", "Review", "ReviewSummary", "review"]
