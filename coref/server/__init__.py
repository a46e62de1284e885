"""Resolving over HTTP. It needs the extra's FastAPI and uvicorn."""
