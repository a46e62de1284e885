"""One system a module.

A network is built from a sample ``Item``, which shows the widths, and the ``Recipe``. It maps a
sequence of items to scores for A, B and NEITHER, [rows, 3].
"""
