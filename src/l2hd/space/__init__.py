"""What a design is: its variables, bounds and constraints, and the data measured so far."""

from l2hd.space.constraints import Condition, Forbidden, Mutations
from l2hd.space.data import OfflineData
from l2hd.space.linear import Linear
from l2hd.space.space import Constraint, Space
from l2hd.space.variables import Category, Number, Sequence, Variable

__all__ = [
    "Category",
    "Condition",
    "Constraint",
    "Forbidden",
    "Linear",
    "Mutations",
    "Number",
    "OfflineData",
    "Sequence",
    "Space",
    "Variable",
]
