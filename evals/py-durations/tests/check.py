from unittest import TestCase

from durations import parse, render

for text, seconds in {"0s": 0, "90m": 5400, " 2d 3s ": 172803, "1d2h3m4s": 93784, "007s": 7}.items():
    assert parse(text) == seconds, text
for text in ["", " ", "5", "h", "1m1h", "1h1h", "1.5h", "-1s", "1 h", "1H", "1w", "1hx", "1h 30", "\u0663s"]:
    with TestCase().assertRaises(ValueError, msg=repr(text)):
        parse(text)
for seconds, text in {0: "0s", 59: "59s", 60: "1m", 86400: "1d", 93784: "1d2h3m4s", 34560060: "400d1m"}.items():
    assert render(seconds) == text, seconds
with TestCase().assertRaises(ValueError):
    render(-1)
