import pytest
from rest_framework.test import APIClient

from base.errors import Refusal
from operations.core.operation import run
from spaces.access import token_access
from spaces.tokens import create_token
from tests.support.operations import all_operations

OPERATIONS = all_operations()


class Agent(APIClient):
    """A token's holder. `call` runs an operation directly; `get`, `post` and the rest go through REST."""

    def __init__(self, space, name, **rights):
        super().__init__()
        self.default_format = "json"
        self.token = create_token(space, name=name, **rights)
        self.access = token_access(self.token)
        self.credentials(HTTP_AUTHORIZATION=f"Bearer {self.token}")

    def call(self, name, /, **arguments):
        return run(OPERATIONS[name], self.access, arguments).as_json()

    def refused(self, name, /, **arguments):
        with pytest.raises(Refusal) as caught:
            self.call(name, **arguments)
        return caught.value

    def write(self, path, content, **arguments):
        return self.call("write", path=path, content=content, **arguments)

    def read(self, path, **arguments):
        return self.call("read", path=path, **arguments)

    def edit(self, path, operation, **arguments):
        return self.call("edit", path=path, operation=operation, **arguments)

    def listed(self, **arguments):
        reply = self.call("list", **{"recursive": True} | arguments)
        return [document["path"] for document in reply["documents"]]

    def found(self, query, **arguments):
        return [result["path"] for result in self.call("search", query=query, **arguments)["results"]]
