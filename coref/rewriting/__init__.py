"""Resolved text."""
