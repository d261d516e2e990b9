import pytest

from tests.support.host_homes import home_with_sessions


@pytest.fixture
def user(hookd):
    return home_with_sessions(hookd)
