import unittest

from sheet import Sheet


class SheetTest(unittest.TestCase):
    def test_a_change_spreads(self):
        sheet = Sheet()
        sheet.set("B1", "=A1+1")
        sheet.set("C1", "=B1*2")
        self.assertEqual(sheet.get("C1"), 2)
        sheet.set("A1", 4)
        self.assertEqual(sheet.get("C1"), 10)
