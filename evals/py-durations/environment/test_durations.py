import unittest

from durations import parse, render


class DurationsTest(unittest.TestCase):
    def test_parse(self):
        self.assertEqual(parse("1h30m"), 5400)

    def test_render(self):
        self.assertEqual(render(3605), "1h5s")
