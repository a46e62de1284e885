from coref.result.edits import Edit, Rewrite

__all__ = ["Edit", "Rewrite"]
