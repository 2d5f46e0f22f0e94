"""The ASGI application. `memory serve` imports it once the store is open, and before workers fork."""

import gc
from importlib import import_module

from django.conf import settings

from memory_site.server.router import Router

application = Router()

# These would be imported on first use. Now the workers share their memory, and no request waits for them.
for _module in (settings.ROOT_URLCONF, "search.querying.finding", "search.querying.related"):
    import_module(_module)

# Garbage collection over everything that was imported would stall a request for a tenth of a second.
gc.freeze()
