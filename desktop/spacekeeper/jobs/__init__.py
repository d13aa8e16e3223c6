"""The record of past jobs: searching it, receipts, and how long it is kept."""
