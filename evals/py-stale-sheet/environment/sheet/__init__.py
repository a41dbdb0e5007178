from .cells import Sheet

__all__ = ["Sheet"]
