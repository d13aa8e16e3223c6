"""Proposals, and deciding them."""
