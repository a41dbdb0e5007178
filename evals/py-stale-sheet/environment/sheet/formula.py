import operator
import re

RANKS = [{"+": operator.add, "-": operator.sub}, {"*": operator.mul, "/": operator.truediv}]
CELL = r"[A-Z]+[0-9]+"


def references(formula):
    return set(re.findall(CELL, formula))


def evaluate(formula, value_of):
    tokens = re.findall(CELL + r"|[0-9]+|[-+*/()]", formula)

    def operand():
        token = tokens.pop(0)
        if token == "(":
            value = expression(0)
            tokens.pop(0)
            return value
        return int(token) if token.isdigit() else value_of(token)

    def expression(rank):
        if rank == len(RANKS):
            return operand()
        value = expression(rank + 1)
        while tokens and tokens[0] in RANKS[rank]:
            value = RANKS[rank][tokens.pop(0)](value, expression(rank))
        return value

    return expression(0)
