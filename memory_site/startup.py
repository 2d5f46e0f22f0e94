"""Starts Django and opens the database, so that every local command works on an empty data folder."""

import os


def configure_django() -> None:
    import django

    # Not a default: an editor starts `memory mcp` inside other people's Django projects.
    os.environ["DJANGO_SETTINGS_MODULE"] = "memory_site.settings"
    django.setup()


def open_store() -> None:
    """Load Django and bring the database up to date."""
    configure_django()

    from memory_site.storage.upgrades import bring_up_to_date

    bring_up_to_date()
