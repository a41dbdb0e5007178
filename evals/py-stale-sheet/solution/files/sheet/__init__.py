from .cells import CycleError, Sheet

__all__ = ["CycleError", "Sheet"]
