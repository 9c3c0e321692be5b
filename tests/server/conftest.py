import pytest

from tests.boards import board_client, fresh_database


@pytest.fixture
def database():
    return fresh_database()


@pytest.fixture
def client(database):
    with board_client(database) as client:
        yield client
