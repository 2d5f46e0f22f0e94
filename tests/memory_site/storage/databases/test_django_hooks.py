"""The backends override methods that Django does not document. If one moved, ours would never be called."""

import inspect

import pytest
from django.core.management.commands import migrate
from django.db.backends.base.base import BaseDatabaseWrapper


@pytest.mark.parametrize(
    ("caller", "hook"),
    [
        (BaseDatabaseWrapper.set_autocommit, "self._start_transaction_under_autocommit()"),
        (BaseDatabaseWrapper.commit, "self._commit()"),
        (BaseDatabaseWrapper, "self.close_if_health_check_failed()"),
        (migrate.Command, "self.migration_progress_callback"),
    ],
)
def test_django_still_calls_each_method_that_a_backend_overrides(caller, hook):
    assert hook in inspect.getsource(caller)
