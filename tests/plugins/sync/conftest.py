import pytest

from tests.support.machines import Team


@pytest.fixture
def team(tmp_path):
    with Team(tmp_path) as made:
        yield made


@pytest.fixture
def one(team):
    return team.machine()


@pytest.fixture
def two(team, one):
    return team.machine()
