"""What the arguments and replies of the operations on attachments are made of."""

from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints, computed_field

from attachments.saving import clean_attachment_path
from base.media import media_type_of
from operations.core.arguments import KEEP_EMPTY
from operations.core.replies import Part

EXAMPLE_FILE = "/projects/shop/plan.png"

AttachmentPath = Annotated[str, AfterValidator(clean_attachment_path)]
ExpectedDigest = Annotated[
    Annotated[str, StringConstraints(to_lower=True, pattern=r"^([0-9a-fA-F]{64})?$")] | None,
    KEEP_EMPTY,
    Field(description="Refuse unless the file there has this SHA-256. Empty: unless there is none"),
]


class ShownAttachment(Part):
    path: str
    digest: str = Field(description="The SHA-256 of its bytes")
    size: int = Field(description="In bytes")
    version: int
    updated_at: datetime
    updated_by: str

    @computed_field  # type: ignore[prop-decorator]
    @property
    def media_type(self) -> str:
        return media_type_of(self.path)
