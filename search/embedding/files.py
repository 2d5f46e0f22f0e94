"""Finds a local model's files, and downloads them from the Hugging Face hub."""

import os
import re
from http import HTTPStatus
from pathlib import Path

from django.conf import settings

TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")

_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def is_repository(model: str) -> bool:
    """Say whether a model's name is a repository on the hub, like `owner/name`, and not a local folder."""
    return bool(_REPOSITORY.fullmatch(model)) and not Path(model).is_dir()


def folder_of(model: str) -> Path:
    if is_repository(model):
        return Path(settings.MEMORY.data_dir, "models", model.replace("/", "--"))
    return Path(model).expanduser()


def network_in(folder: Path) -> Path:
    """Find the ONNX file in a model's folder. Raises FileNotFoundError if the folder is incomplete."""
    networks = [folder / name for name in NETWORKS if (folder / name).is_file()]
    if not networks or not (folder / TOKENIZER).is_file():
        raise FileNotFoundError(f"its folder must hold {TOKENIZER} and one of {', '.join(NETWORKS)}")
    return networks[0]


def download(repository: str) -> None:
    """Download all of a model's files. The ONNX file comes last, so a folder that has it is complete."""
    if not _fetch(repository, TOKENIZER):
        raise FileNotFoundError(f"there is no such repository, or it has no {TOKENIZER}")
    _fetch(repository, POOLING)
    if not any(_fetch(repository, name) for name in NETWORKS):
        raise FileNotFoundError(f"the repository has none of {', '.join(NETWORKS)}")


def _fetch(repository: str, name: str) -> bool:
    """Download one file, and return False if the hub has no such file."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import HfHubHTTPError

    try:
        hf_hub_download(repository, name, local_dir=folder_of(repository), force_download=True)
    except (HfHubHTTPError, ValueError) as error:
        # The client knows a missing file by a header that mirrors leave out, and wraps any other failure.
        cause = error.__cause__ if type(error) is ValueError and error.__cause__ else error
        if isinstance(cause, HfHubHTTPError) and cause.response.status_code == HTTPStatus.NOT_FOUND:
            return False
        raise cause from None
    return True
