def parse(text):
    raise NotImplementedError


def render(seconds):
    raise NotImplementedError
