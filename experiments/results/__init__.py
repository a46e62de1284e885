"""The bundled models' tables on the results page."""
