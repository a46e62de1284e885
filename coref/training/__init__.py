"""Fitting a network and its calibration."""
