from tests.evaluation.conftest import save

__all__ = ["save"]
