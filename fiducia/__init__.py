"""Fiducia."""
