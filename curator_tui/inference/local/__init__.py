"""The models that run on this machine: an encoder, a reranker and a pair model."""

from curator_tui.inference.local.language import pick_encoder
from curator_tui.inference.local.models import LocalModels

__all__ = ["LocalModels", "pick_encoder"]
