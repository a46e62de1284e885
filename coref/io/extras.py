"""Optional libraries, whose absence is an error that says how to install them."""

from importlib.util import find_spec

from coref.errors import InputError

_MODULES = {"cluster": ["distributed"], "parquet": ["pyarrow"], "server": ["fastapi", "uvicorn"]}


def require_extra(extra: str, what: str) -> None:
    if missing := [name for name in _MODULES[extra] if find_spec(name) is None]:
        remedy = f"pip install 'rgat-coref[{extra}]', or pip install '.[{extra}]' in a clone"
        raise InputError(f"{what} needs {' and '.join(missing)}: {remedy}")
