import unittest

from basket import Basket


class BasketTest(unittest.TestCase):
    def test_a_new_basket_is_empty(self):
        Basket().add("tea", 300)
        self.assertEqual(Basket().total(), 0)
