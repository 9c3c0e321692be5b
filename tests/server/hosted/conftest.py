import functools

import pytest

from tests.boards import board_client, migrated_database
from tests.hosted_player import KeyHolder

_shared_database = functools.cache(migrated_database)


@pytest.fixture(scope="module")
def hosted_database():
    return _shared_database()


@pytest.fixture(scope="module")
def dealing(hosted_database):
    """A board that tests share: each has keys of its own."""
    with board_client(hosted_database) as client:
        yield client


@pytest.fixture
def player(dealing):
    return KeyHolder(dealing)
