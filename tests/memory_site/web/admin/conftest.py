import pytest

from tests.support.admin import AdminPage


@pytest.fixture
def admin(person):
    """Open a page below /admin/."""
    return lambda address: AdminPage(person, f"/admin/{address}")
