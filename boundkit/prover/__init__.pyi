from .decision import Decision as Decision
from .problem import EmptyDomainError as EmptyDomainError
from .rewriting import Rewriter as Rewriter
