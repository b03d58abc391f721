from .decision import Decision as Decision
from .values import value_at as value_at
