from basket import Basket

first, second = Basket(), Basket()
first.add("tea", 300)
assert (first.total(), second.total(), Basket().total()) == (300, 0, 0)

for saved, total in [([("jam", 250)], 350), ([], 100)]:
    original = list(saved)
    basket = Basket(saved)
    basket.add("bun", 100)
    assert basket.total() == total
    assert saved == original, "the basket changed the list that it was made from"
