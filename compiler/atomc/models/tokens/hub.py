"""A model's files, from a folder or from the Hugging Face Hub."""

import logging
import re
from pathlib import Path

from atomc.support.diagnostics import ConfigError, diagnose
from atomc.support.extras import require


def model_file(model: str, name: str, *, is_announced: bool = True) -> Path:
    """A file of a model. It is fetched, with a notice, only if no earlier run has done so."""
    if Path(model).is_dir():
        if not (Path(model) / name).is_file():
            raise ConfigError(diagnose("config", f"the folder {model} has no {name}"))
        return Path(model) / name
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", model) or model.endswith(".json"):
        raise ConfigError(diagnose("config", f"`{model}` is neither a path that exists nor a model's name"))
    hub = require("huggingface_hub", extra="embed", purpose="a model from the Hugging Face Hub")
    try:
        if isinstance(cached := hub.try_to_load_from_cache(model, name), str):
            return Path(cached)
        if is_announced:
            logging.getLogger("atomc").warning("Fetching %s of %s from the Hugging Face Hub, once.", name, model)
        return Path(hub.hf_hub_download(model, name))
    except Exception as error:  # The client raises its own errors, and those of whichever HTTP library it uses.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ConfigError(diagnose("config", f"cannot fetch {name} of `{model}`: {cause}")) from error
