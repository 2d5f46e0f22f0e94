"""Defines the steps of a sync. Both halves use this module, and it imports no Django."""

from typing import Annotated, Literal

from pydantic import AwareDatetime, Field, StringConstraints

from operations.core.arguments import Arguments

Kind = Literal["note", "attachment"]
StepAction = Literal[
    # These change Memory.
    "send",  # Take in the file, which is new or edited.
    "move",  # Move what the file stands for to `path`, since the file was renamed.
    "delete",  # Put it in the trash, since the file is gone.
    # These change the disk.
    "fetch",  # Write Memory's content to the file.
    "rename",  # Rename the file, since what it stands for has moved.
    "yield",  # Rename the file as a conflict, since its name is needed for what Memory has.
    "trash",  # Move the file to `.trash`.
    # These change only the record of the file.
    "agree",  # The file holds this version.
    "track",  # The file now has this name, which stands for `path`.
    "forget",
]

ON_DISK = ("fetch", "rename", "yield", "trash")

Digest = Annotated[str, StringConstraints(pattern=r"^([0-9a-f]{64})?$")]
FileName = Annotated[str, StringConstraints(min_length=1, max_length=4096)]


class Step(Arguments):
    """One thing to do about one file."""

    action: StepAction
    kind: Kind
    file: FileName = Field(description="Its name, from the top of the folder")
    digest: Digest = Field("", description="The SHA-256 of the file, or empty if it is not there")
    record: Digest = Field("", description="Names the record of the file, which may be under a former name")
    path: str = ""
    id: int | None = Field(None, ge=1, lt=2**63, description="That of the document or attachment")
    version: int = Field(0, ge=0, lt=2**31)
    to: str = Field("", description="The file's new name")
    stored: Digest = Field("", description="The SHA-256 of the attachment in Memory")
    content: str = Field("", description="The text of a note that is sent")
    modified: AwareDatetime | None = None

    def but(self, **changes: object) -> "Step":
        return self.model_copy(update=changes)
