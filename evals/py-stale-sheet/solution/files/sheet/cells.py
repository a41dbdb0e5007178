from .formula import evaluate


class CycleError(ValueError):
    pass


class Sheet:
    """A cell holds a number, or a formula such as "=A1+2". An empty cell is 0."""

    def __init__(self):
        self._contents = {}
        self._cache = {}

    def set(self, name, content):
        self._contents[name] = content
        self._cache.clear()

    def get(self, name):
        return self._value(name, ())

    def _value(self, name, path):
        if name in path:
            raise CycleError(" -> ".join((*path, name)))
        if name not in self._cache:
            content = self._contents.get(name, 0)
            if isinstance(content, str):
                content = evaluate(content, lambda other: self._value(other, (*path, name)))
            self._cache[name] = content
        return self._cache[name]
