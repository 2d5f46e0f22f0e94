"""The REST API, whose views and OpenAPI document are both made from the table in `routes.py`."""
