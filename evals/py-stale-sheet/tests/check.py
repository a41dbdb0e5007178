import signal
from unittest import TestCase

from sheet import CycleError, Sheet

# Without a cache, the chain below would never end.
signal.alarm(20)
sheet = Sheet()
for formula, value in {"=10-3-2": 5, "=24/4/2": 3, "=8/2*4": 16, "=1-2+3": 2, "=2+3*4": 14, "=10-(3-2)": 9}.items():
    sheet.set("Z1", formula)
    assert sheet.get("Z1") == value, formula

for row in range(40, 0, -1):
    sheet.set(f"A{row}", f"=A{row - 1}+A{row - 1}")
assert sheet.get("A40") == 0
sheet.set("A0", 3)
assert sheet.get("A40") == 3 * 2**40

assert issubclass(CycleError, ValueError)
for name, formula in {"B1": "=C1+1", "C1": "=D1+1", "D1": "=B1", "E1": "=C1", "F1": "=F1"}.items():
    sheet.set(name, formula)
for name in ["B1", "E1", "F1", "B1"]:
    with TestCase().assertRaises(CycleError, msg=name):
        sheet.get(name)
sheet.set("D1", 5)
assert (sheet.get("B1"), sheet.get("E1")) == (7, 6)
