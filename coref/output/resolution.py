from coref.result.resolution import Cluster, Mention, Resolution

__all__ = ["Cluster", "Mention", "Resolution"]
