import re

UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
DURATION = re.compile(" *" + "".join(f"(?:([0-9]+){unit} *)?" for unit in UNITS))


def parse(text):
    match = DURATION.fullmatch(text)
    if not match or not any(match.groups()):
        raise ValueError(f"not a duration: {text!r}")
    return sum(int(count or 0) * size for count, size in zip(match.groups(), UNITS.values()))


def render(seconds):
    if seconds < 0:
        raise ValueError("a duration cannot be negative")
    text = ""
    for unit, size in UNITS.items():
        count, seconds = divmod(seconds, size)
        if count:
            text += f"{count}{unit}"
    return text or "0s"
