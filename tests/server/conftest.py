import pytest

from tests.boards import board_client, migrated_database


@pytest.fixture
def database():
    return migrated_database()


@pytest.fixture
def client(database):
    with board_client(database) as client:
        yield client
