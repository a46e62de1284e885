"""English coreference resolution.

The names in ``__all__`` are the public interface; every other module may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from coref.errors import CorefWarning, InputError

if TYPE_CHECKING:
    from coref.entities.across.stream import link
    from coref.resolver import Resolver, load
    from coref.result.chunk import Chunk
    from coref.result.edits import Edit, Left, Rewrite
    from coref.result.entity import Entity, Quotation
    from coref.result.resolution import Cluster, Mention, Resolution

__version__ = "0.2.0"
__all__ = [
    "Chunk",
    "Cluster",
    "CorefWarning",
    "Edit",
    "Entity",
    "InputError",
    "Left",
    "Mention",
    "Quotation",
    "Resolution",
    "Resolver",
    "Rewrite",
    "link",
    "load",
]

# Imported on first use, so that `import coref` costs nothing and never loads torch.
_LAZY = {
    **dict.fromkeys(("Resolver", "load"), "coref.resolver"),
    **dict.fromkeys(("Cluster", "Mention", "Resolution"), "coref.result.resolution"),
    **dict.fromkeys(("Edit", "Left", "Rewrite"), "coref.result.edits"),
    **dict.fromkeys(("Entity", "Quotation"), "coref.result.entity"),
    "Chunk": "coref.result.chunk",
    "link": "coref.entities.across.stream",
}


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(import_module(_LAZY[name]), name)
    raise AttributeError(f"module 'coref' has no attribute {name!r}")
