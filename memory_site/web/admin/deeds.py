"""What can be done to records besides editing them, such as deleting, restoring, destroying and revoking.

One deed serves the button on a record's page, its confirmation page and the action on a list.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from base.errors import Conflict
from ledger.models import ChangeItem, StoreId
from operations.core.together import Calls
from operations.ledger.trash import purge_from_trash, restore_from_trash

DELETE = "delete"  # Django's own address and action for removing a record have this name.
FOR_GOOD = "This cannot be undone. Earlier backups and exports still hold what is destroyed."

Perform = Callable[[Calls, Any], object]


@dataclass(frozen=True, kw_only=True)
class Deed:
    name: str  # In its address.
    label: str  # On its button.
    applies: Callable[[Any], bool]
    perform: Perform
    fate: Callable[[Any], str]  # What will happen to one record, as a sentence.
    done: str  # The notice, with `{}` for the record or the number of records.
    why_not: str = ""  # Why it does not apply to a record.
    warning: str = ""  # A deed with a warning asks first, and offers no undo.
    asks: bool = False  # Whether it asks first though it can be undone.
    to_type: Callable[[Any], str] | None = None  # What must be typed to confirm it, for a single record.
    is_for_many: bool = True

    @property
    def asks_first(self) -> bool:
        return self.asks or bool(self.warning)


def trash_deeds(
    *,
    is_trashed: Callable[[Any], bool],
    delete: Perform,
    restore: Perform,
    destroy: Perform,
    destroyed: Callable[[Any], str],
) -> tuple[Deed, Deed, Deed]:
    """Give the three deeds of a kind that has a trash. Only what is in the trash can be destroyed."""
    return (
        Deed(
            name=DELETE,
            label="Move to the trash",
            applies=lambda record: not is_trashed(record),
            perform=delete,
            fate=lambda record: f"{record} goes to the trash, from which it can be restored.",
            done="Moved {} to the trash.",
            why_not="in the trash already",
        ),
        Deed(
            name="restore",
            label="Restore from the trash",
            applies=is_trashed,
            perform=restore,
            fate=lambda record: f"{record} comes back from the trash.",
            done="Restored {}.",
            why_not="not in the trash",
        ),
        Deed(
            name="destroy",
            label="Destroy for good",
            applies=is_trashed,
            perform=destroy,
            fate=destroyed,
            done="Destroyed {}.",
            why_not="not in the trash",
            warning=FOR_GOOD,
        ),
    )


def through_the_trash(store: StoreId, subject: Callable[[Any], object]) -> dict[str, Any]:
    """Give `restore` and `destroy` for `trash_deeds`, by the trash's ids, which no namesake shares."""

    def ids(record: Any) -> list[int]:
        items = ChangeItem.objects.filter(space=record.space_id, store=store, subject=str(subject(record)))
        if not (newest := items.order_by("pk").last()):
            raise Conflict(f"The trash does not list {record}.")
        return [newest.pk]

    return {
        "restore": lambda calls, record: calls.run(restore_from_trash, ids=ids(record)),
        "destroy": lambda calls, record: calls.run(purge_from_trash, ids=ids(record)),
    }
