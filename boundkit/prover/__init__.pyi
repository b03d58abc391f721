from .decision import Decision as Decision
from .rewriting import Rewriter as Rewriter
from .values import value_at as value_at
