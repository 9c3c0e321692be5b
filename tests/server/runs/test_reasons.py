import pytest

from server.runs.redaction import pieces, shown_reason

LINK = "https://example.org/home/rules?tab=a&b=2#copies"


@pytest.mark.parametrize("link", [LINK, "https://example.org", "http://example.org/wiki/Run_(game)"])
@pytest.mark.parametrize("around", ["{}", "See {}.", "(as in {}), twice", "<{}>", "[this]({})"])
def test_a_link_stays_whole_without_the_punctuation_around_it(link, around):
    reason = around.format(link)
    assert shown_reason(reason) == reason
    assert [text for text, is_link in pieces(reason) if is_link] == [link]


@pytest.mark.parametrize(
    ("reason", "private"),
    [
        ("http://10.1.2.3/notes", "10.1"),
        ("https://me:hunter2@example.org/a", "hunter2"),
        ("https://example.org/a?token=abcdef123456", "abcdef"),
    ],
)
def test_a_link_that_holds_something_private_is_still_redacted(reason, private):
    assert private not in shown_reason(reason)
    assert not any(is_link for _, is_link in pieces(reason))
