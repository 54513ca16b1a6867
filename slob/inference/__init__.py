"""Distances, samplers and diagnostics."""
