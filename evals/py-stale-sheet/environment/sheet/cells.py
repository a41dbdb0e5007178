from .formula import evaluate, references


class Sheet:
    """A cell holds a number, or a formula such as "=A1+2". An empty cell is 0."""

    def __init__(self):
        self._contents = {}
        self._cache = {}

    def set(self, name, content):
        self._contents[name] = content
        self._cache.pop(name, None)
        for other, formula in self._contents.items():
            if isinstance(formula, str) and name in references(formula):
                self._cache.pop(other, None)

    def get(self, name):
        if name not in self._cache:
            content = self._contents.get(name, 0)
            self._cache[name] = evaluate(content, self.get) if isinstance(content, str) else content
        return self._cache[name]
